import { type Component, Container, type TUI } from "@earendil-works/pi-tui";
import { oneLine } from "../../core/text.ts";
import type { Consent, Front } from "../session/front.ts";
import type { DialogHost } from "./dialog.ts";
import { Form } from "./form.ts";
import { Picker } from "./picker.ts";
import { Question } from "./question.ts";
import type { Theme } from "./theme.ts";

/** A dialog's two rules and its keys, and the status line. */
const FRAME_LINES = 4;
/** A question waits for this long a pause in typing, so that it does not cut into a sentence. */
const TYPING_PAUSE_MS = 1200;

interface Pending {
  dialog: Component;
  dismiss(): void;
}

/** The place under the transcript: the editor, or the questions that take its place one after another. */
export class Dock extends Container {
  #resting: Component[] = [];
  #pending: Pending[] = [];
  #typedAt = -Infinity;
  #draft = "";
  /** The editor's draft has been sent, as the reason for a no. */
  onDraftSent?: () => void;

  readonly ask: NonNullable<Front["ask"]> = {
    approve: async (request, signal) => {
      await this.#pauseInTyping(signal);
      const title = `Allow ${request.tool}${request.kind === "write" ? ` ${request.summary}` : ""}?`;
      const answer = await this.#open<Consent>(
        (stage) => new Question(stage, title, request, this.#draft),
        signal,
      );
      const sent = typeof answer === "object" && oneLine(answer.reason).startsWith(oneLine(this.#draft));
      if (sent) this.onDraftSent?.();
      return answer;
    },
    confirm: async (title, diff, signal) => {
      await this.#pauseInTyping(signal);
      return await this.#open((stage) => new Question(stage, title, { diff }, this.#draft), signal) === "yes";
    },
    choose: (title, choices, current, signal) =>
      this.#open((stage) => new Picker(stage, title, choices, current), signal),
    form: (title, fields, signal) => this.#open((stage) => new Form(stage, title, fields), signal),
  };

  constructor(private readonly tui: TUI, private readonly theme: Theme) {
    super();
  }

  get dialog(): Component | undefined {
    return this.#pending[0]?.dialog;
  }

  /** What stands here between questions. The last one takes the keys. */
  rest(...components: Component[]): void {
    this.#resting = components;
    this.#arrange();
  }

  dismiss(): void {
    this.#pending[0]?.dismiss();
  }

  /** The draft in the editor has changed. */
  noteDraft(draft: string): void {
    this.#draft = draft;
    this.#typedAt = draft === "" ? -Infinity : performance.now();
  }

  async #pauseInTyping(signal: AbortSignal): Promise<void> {
    while (!signal.aborted && performance.now() - this.#typedAt < TYPING_PAUSE_MS) {
      await new Promise((resolve) => setTimeout(resolve, 100));
    }
  }

  #open<Result>(
    make: (stage: DialogHost<Result>) => Component,
    signal: AbortSignal,
  ): Promise<Result | undefined> {
    const { promise, resolve } = Promise.withResolvers<Result | undefined>();
    const close = (result?: Result): void => {
      signal.removeEventListener("abort", dismiss);
      this.#pending = this.#pending.filter((each) => each.dismiss !== dismiss);
      this.#arrange();
      resolve(result);
    };
    const dismiss = (): void => close();
    const room = (): number => Math.max(1, Math.floor(this.tui.terminal.rows * 0.85) - FRAME_LINES);
    this.#pending.push({ dialog: make({ theme: this.theme, room, close }), dismiss });
    signal.addEventListener("abort", dismiss);
    if (signal.aborted) dismiss();
    else this.#arrange();
    return promise;
  }

  #arrange(): void {
    const shown = this.dialog ? [this.dialog] : this.#resting;
    this.clear();
    for (const component of shown) this.addChild(component);
    this.tui.setFocus(shown.at(-1) ?? null);
    this.tui.requestRender();
  }
}
