import { isKeyRelease, type KeyId, matchesKey, type TuiAltScreen } from "@earendil-works/pi-tui";
import { toLexError } from "../../core/errors.ts";
import { printable } from "../../core/text.ts";
import type { Controller } from "../controller.ts";
import { copyToClipboard, editOutside } from "./desktop.ts";
import type { Dock } from "./dock.ts";
import { Form } from "./form.ts";
import { inert } from "./lines.ts";
import type { Prompt } from "./prompt.ts";
import { Question } from "./question.ts";
import type { Transcript } from "./transcript.ts";

export interface Parts {
  tui: TuiAltScreen;
  controller: Controller;
  transcript: Transcript;
  dock: Dock;
  prompt: Prompt;
}

/** The keys that work wherever the focus is. */
export class Keys {
  #exitArmed = false;

  /** An action returns false to leave its key to the part that has the focus. */
  readonly #actions: [KeyId, () => unknown][] = [
    ["escape", () => this.#back()],
    ["ctrl+c", () => this.#back() || this.#clearOrExit()],
    [
      "ctrl+d",
      () => !this.parts.dock.dialog && this.parts.prompt.getText() === "" && this.parts.controller.exit(),
    ],
    ["shift+tab", () => this.#cycleMode()],
    ["ctrl+p", () => !this.parts.dock.dialog && this.parts.controller.enter("/settings")],
    ["ctrl+t", () => this.#toggleReasoning()],
    ["ctrl+o", () => this.parts.transcript.toggleCards()],
    ["ctrl+y", () => this.#reporting(this.#copyAnswer())],
    ["ctrl+g", () => !this.parts.dock.dialog && this.#reporting(this.#editOutside())],
    ["ctrl+l", () => this.parts.tui.requestRender(true)],
    ["ctrl+z", () => Deno.build.os !== "windows" && this.#suspend()],
  ];

  constructor(private readonly parts: Parts) {}

  /** Whether the key was taken. */
  handle(data: string): boolean {
    if (isKeyRelease(data) || this.parts.tui.hasOverlay()) return false;
    if (!matchesKey(data, "ctrl+c")) this.#exitArmed = false;
    const action = this.#actions.find(([key]) => matchesKey(data, key))?.[1];
    if (!action || action() === false) return false;
    this.parts.tui.requestRender();
    return true;
  }

  #back(): boolean {
    const { controller, dock, prompt } = this.parts;
    if (dock.dialog && !(dock.dialog instanceof Question)) dock.dismiss();
    else if (controller.busySince === undefined || (!dock.dialog && prompt.isShowingAutocomplete())) {
      return false;
    } else {
      const waiting = controller.cancel().map(inert);
      if (waiting.length > 0) prompt.setText([...waiting, prompt.getExpandedText()].join("\n").trimEnd());
    }
    return true;
  }

  #clearOrExit(): void {
    const { controller, prompt, tui } = this.parts;
    if (prompt.getText() !== "") return prompt.setText("");
    if (this.#exitArmed) return controller.exit();
    this.#exitArmed = true;
    tui.flash("Ctrl+C again exits");
  }

  #cycleMode(): void {
    const { controller, dock } = this.parts;
    // Plan's form must not stop a user who is on the way to build.
    if (dock.dialog instanceof Form && controller.session.state.mode === "plan") dock.dismiss();
    if (!dock.dialog) controller.cycleMode();
  }

  #toggleReasoning(): void {
    const view = this.parts.controller.session.front.view!;
    view.reasoning = !view.reasoning;
  }

  async #copyAnswer(): Promise<void> {
    const { controller: { session }, tui } = this.parts;
    const answer = session.lastAnswer;
    tui.flash(answer ? "Copied the last answer" : "There is no answer yet");
    if (answer) await copyToClipboard(printable(answer), tui.terminal, session.job.env);
  }

  async #editOutside(): Promise<void> {
    const { controller, prompt, tui } = this.parts;
    tui.stop({ preserveScreen: true });
    try {
      prompt.setText(inert(await editOutside(prompt.getExpandedText(), controller.session.job)));
    } finally {
      if (!controller.exited.aborted) tui.start();
      tui.requestRender(true);
    }
  }

  #suspend(): void {
    this.parts.tui.stop({ preserveScreen: true });
    Deno.kill(0, "SIGTSTP");
    this.parts.tui.start();
  }

  #reporting(work: Promise<void>): void {
    work.catch((error) => {
      const { message, fix } = toLexError(error);
      this.parts.controller.session.front.show({ type: "problem", message, fix });
    });
  }
}
