import { MODES } from "../core/config/agent_settings.ts";
import { invalid, type LexError, toLexError } from "../core/errors.ts";
import { trimLines } from "../text/spans.ts";
import { type Command, firstWord } from "./commands/command.ts";
import { isShellLine, runShellLine } from "./commands/shell_line.ts";
import { findCommand, isCommand, unknownCommand } from "./commands/table.ts";
import type { ChatSession } from "./session/session.ts";

export interface FirstSteps {
  message?: string;
  /** Opens the picker of saved chats. */
  pickChat?: boolean;
}

/** Takes what the user enters, one line at a time, whichever front it comes from. */
export class Controller {
  readonly #exit = new AbortController();
  /** Aborts when the user leaves, or the process is asked to end. */
  readonly exited: AbortSignal;
  #queue: string[] = [];
  #work?: { cancel: AbortController; startedAt: number };
  readonly #tasks = new Set<Promise<void>>();
  /** Why the latest line failed, if it did. */
  failure?: LexError;

  constructor(readonly session: ChatSession) {
    this.exited = AbortSignal.any([session.job.signal, this.#exit.signal]);
  }

  /** When the work in hand began, by `performance.now()`; undefined when there is none. */
  get busySince(): number | undefined {
    return this.#work?.startedAt;
  }

  /** The lines that wait for the work in hand. */
  get queued(): readonly string[] {
    return this.#queue;
  }

  /** What an interactive front does first: it finds the model, catches up on recall, and takes the first line. */
  start({ message, pickChat }: FirstSteps): void {
    const { session } = this;
    // Not waited for: a server that hangs must not hold up the exit.
    void this.reporting(() => session.findModel());
    if (pickChat) this.enter("/resume");
    if (message) this.submit(message);
    else if (!pickChat && session.state.mode === "plan" && session.state.messages.length === 0) {
      this.enter("/mode plan");
    }
    session.memory.learn();
  }

  /** As `enter`, for a line that was typed and so belongs in the editor's history. */
  submit(text: string): void {
    if (text.trim()) this.#track(this.reporting(() => this.session.store.prompts.add(text)));
    this.enter(text);
  }

  /** A message or a command. It never throws: a failure is shown as a `problem`. */
  enter(text: string): void {
    // Pasted code keeps the indentation of its first line.
    const line = isCommand(text.trim()) ? text.trim() : trimLines(text);
    if (line === "" || this.exited.aborted) return;
    this.typing();
    if (this.#commandOf(line)?.anytime) return this.#track(this.#perform(line, this.exited));
    this.#queue.push(line);
    if (!this.#work) this.#track(this.#drain());
  }

  /** Background work yields to the user. */
  typing(): void {
    this.session.memory.interrupt();
  }

  cycleMode(): void {
    const next = MODES[(MODES.indexOf(this.session.state.mode) + 1) % MODES.length];
    this.enter(`/mode ${next}`);
  }

  /** Stops the work in hand, and hands back the lines that waited for it. */
  cancel(): string[] {
    this.#work?.cancel.abort();
    return this.#queue.splice(0);
  }

  exit(): void {
    this.#exit.abort();
  }

  /** Resolves when all that was entered has been dealt with. */
  async idle(): Promise<void> {
    while (this.#tasks.size > 0) await Promise.all(this.#tasks);
  }

  #track(task: Promise<void>): void {
    this.#tasks.add(task);
    task.finally(() => this.#tasks.delete(task));
  }

  #commandOf(line: string): Command | undefined {
    return isCommand(line) ? findCommand(firstWord(line)[0].slice(1)) : undefined;
  }

  async #drain(): Promise<void> {
    const { front } = this.session;
    for (let line; !this.exited.aborted && (line = this.#queue.shift());) {
      this.#work = { cancel: new AbortController(), startedAt: performance.now() };
      front.show({ type: "user_said", text: line });
      await this.#perform(line, AbortSignal.any([this.exited, this.#work.cancel.signal]));
    }
    this.#work = undefined;
    front.show({ type: "state_changed" });
  }

  #perform(line: string, signal: AbortSignal): Promise<void> {
    this.failure = undefined;
    return this.reporting(() => {
      if (isShellLine(this.session, line)) return runShellLine(this.session, line, signal);
      return isCommand(line) ? this.#runCommand(line, signal) : this.session.say(line, signal);
    });
  }

  /** Shows what `work` throws, and never throws itself. */
  async reporting(work: () => unknown): Promise<void> {
    try {
      await work();
    } catch (error) {
      const { status, message, fix } = this.failure = toLexError(error);
      this.session.front.show(
        status === "cancelled" ? { type: "notice", text: "Cancelled" } : { type: "problem", message, fix },
      );
    }
  }

  async #runCommand(line: string, signal: AbortSignal): Promise<void> {
    const [word, argument] = firstWord(line);
    const command = this.#commandOf(line);
    if (!command) throw unknownCommand(word.slice(1));
    if (argument && !command.usage) throw invalid(`${word} takes no argument`, `Enter ${word} alone.`);
    await command.run({
      session: this.session,
      argument,
      signal,
      midWork: command.anytime === true && this.#work !== undefined,
      enter: (line) => this.enter(line),
      exit: () => this.exit(),
    });
  }
}
