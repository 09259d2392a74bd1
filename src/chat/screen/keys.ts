import { isKeyRelease, type KeyId, matchesKey, type TuiAltScreen } from "@earendil-works/pi-tui";
import { printable } from "../../core/text.ts";
import type { Controller } from "../controller.ts";
import { copyToClipboard, editOutside } from "./desktop.ts";
import type { Dock } from "./dock.ts";
import { Form } from "./form.ts";
import type { Prompt } from "./prompt.ts";
import { Question } from "./question.ts";
import type { Transcript } from "./transcript.ts";

/** The keys that work wherever the focus is. */
export class Keys {
  #exitArmed = false;

  /** An action returns false to leave its key to the part that has the focus. */
  readonly #actions: [KeyId, () => unknown][] = [
    ["escape", () => this.#back()],
    ["ctrl+c", () => this.#back() || this.#clearOrExit()],
    ["ctrl+d", () => !this.dock.dialog && this.prompt.getText() === "" && this.controller.exit()],
    ["shift+tab", () => this.#cycleMode()],
    ["ctrl+p", () => !this.dock.dialog && this.controller.enter("/settings")],
    ["ctrl+r", () => !this.dock.dialog && this.controller.reporting(() => this.#searchHistory())],
    ["ctrl+t", () => this.#toggleReasoning()],
    ["ctrl+o", () => this.transcript.toggleCards()],
    ["ctrl+y", () => this.controller.reporting(() => this.#copyAnswer())],
    ["ctrl+g", () => !this.dock.dialog && this.controller.reporting(() => this.#editOutside())],
    ["ctrl+l", () => this.tui.requestRender(true)],
    ["ctrl+z", () => Deno.build.os !== "windows" && this.#suspend()],
  ];

  constructor(
    private readonly tui: TuiAltScreen,
    private readonly controller: Controller,
    private readonly transcript: Transcript,
    private readonly dock: Dock,
    private readonly prompt: Prompt,
  ) {}

  /** Whether the key was taken. */
  handle(data: string): boolean {
    if (isKeyRelease(data) || this.tui.hasOverlay()) return false;
    if (!matchesKey(data, "ctrl+c")) this.#exitArmed = false;
    const action = this.#actions.find(([key]) => matchesKey(data, key))?.[1];
    if (!action || action() === false) return false;
    this.tui.requestRender();
    return true;
  }

  #back(): boolean {
    const { controller, dock, prompt } = this;
    if (dock.dialog && !(dock.dialog instanceof Question)) dock.dismiss();
    else if (controller.busySince === undefined || (!dock.dialog && prompt.isShowingAutocomplete())) {
      return false;
    } else {
      const waiting = controller.cancel();
      if (waiting.length > 0) prompt.setText([...waiting, prompt.getExpandedText()].join("\n").trimEnd());
    }
    return true;
  }

  #clearOrExit(): void {
    const { controller, prompt, tui } = this;
    if (prompt.getText() !== "") return prompt.setText("");
    if (this.#exitArmed) return controller.exit();
    this.#exitArmed = true;
    tui.flash("Ctrl+C again exits");
  }

  #cycleMode(): void {
    const { controller, dock } = this;
    // Plan's form must not stop a user who is on the way to build.
    if (dock.dialog instanceof Form && controller.session.state.mode === "plan") dock.dismiss();
    if (!dock.dialog) controller.cycleMode();
  }

  async #searchHistory(): Promise<void> {
    const { controller: { session, exited }, dock, prompt, tui } = this;
    const choices = session.store.prompts.list().reverse().map((text) => ({ value: text, label: text }));
    if (choices.length === 0) return tui.flash("There are no earlier messages");
    const text = await dock.ask.choose("Earlier messages", choices, undefined, exited);
    if (text !== undefined) prompt.setText(text);
  }

  #toggleReasoning(): void {
    const view = this.controller.session.front.view!;
    view.reasoning = !view.reasoning;
  }

  async #copyAnswer(): Promise<void> {
    const { controller: { session }, tui } = this;
    const answer = session.lastAnswer;
    tui.flash(answer ? "Copied the last answer" : "There is no answer yet");
    if (answer) await copyToClipboard(printable(answer), tui.terminal, session.job.env);
  }

  async #editOutside(): Promise<void> {
    const { controller, prompt, tui } = this;
    tui.stop({ preserveScreen: true });
    try {
      prompt.setText(await editOutside(prompt.getExpandedText(), controller.session.job));
    } finally {
      if (!controller.exited.aborted) tui.start();
      tui.requestRender(true);
    }
  }

  #suspend(): void {
    this.tui.stop({ preserveScreen: true });
    Deno.kill(0, "SIGTSTP");
    this.tui.start();
  }
}
