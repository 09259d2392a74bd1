import { type Input, matchesKey } from "@earendil-works/pi-tui";
import type { ApprovalRequest } from "../../agent/tools/approval.ts";
import { oneLine, stripAnsi } from "../../core/text.ts";
import { commandLineOf } from "../session/approval.ts";
import type { Consent } from "../session/front.ts";
import { Dialog, type DialogHost } from "./dialog.ts";
import { drawDiff } from "./diff_lines.ts";
import { lineInput } from "./form.ts";
import { hang, inert } from "./lines.ts";

/** With `tool`, it is a call of the model's, which may be allowed for longer or declined with a reason. */
type Subject = Partial<ApprovalRequest>;

const CAUTIONS: Partial<Record<ApprovalRequest["kind"], string>> = {
  unsandboxed: "There is no sandbox: it runs with your rights.",
  git: "It runs on your repository, with your rights.",
  mcp: "The MCP server acts with your rights.",
};

/**
 * A question over a diff or arguments that can be scrolled through in full. The answer is a whole line, so that
 * no key approves by itself, and a message typed at the wrong moment is a no.
 */
export class Question extends Dialog<Consent> {
  readonly #answer: Input;
  #drawn?: { width: number; lines: string[] };
  #top?: number;

  /** The answer starts as the editor's `draft`, or the end of a half-typed sentence could read as a yes. */
  constructor(stage: DialogHost<Consent>, title: string, private readonly subject: Subject, draft: string) {
    super(stage, title, stage.theme.caution);
    const placeholder = subject.tool ? "y, n, or what to do instead; then Enter" : "y or n; then Enter";
    this.#answer = lineInput({ prompt: "› ", placeholder, placeholderStyle: stage.theme.dim }, draft);
  }

  /** The words that allow more than this one call, each with what it allows. */
  get #grants(): ["command" | "chat" | "always", string][] {
    if (!this.subject.tool) return [];
    const tool = oneLine(this.subject.tool);
    const grants: ["chat" | "always", string][] = [["chat", `${tool} for this chat`], ["always", "for good"]];
    return commandLineOf(this.subject) === undefined ? grants : [["command", "this command"], ...grants];
  }

  #submit(): void {
    const reason = this.#answer.getValue().trim();
    const word = reason.toLowerCase();
    if (word === "") return;
    if (word === "y" || word === "yes") this.stage.close("yes");
    else if (word === "n" || word === "no") this.stage.close("no");
    else this.stage.close(this.#grants.find(([grant]) => grant === word)?.[0] ?? { reason });
  }

  #draw(width: number): string[] {
    const { theme } = this.stage;
    const { kind, diff, arguments: args = {} } = this.subject;
    if (diff) return drawDiff(diff, width, theme);
    const caution = kind && CAUTIONS[kind];
    return [
      ...caution ? hang("", caution, width, theme.caution) : [],
      ...Object.entries(args).flatMap(([name, value]) => {
        const text = inert(typeof value === "string" ? value : JSON.stringify(value));
        return name === "command"
          ? hang(theme.dim("$ "), text, width)
          : hang("", `${theme.dim(`${inert(name)}:`)} ${text}`, width);
      }),
    ];
  }

  handleInput(data: string): void {
    const page = Math.max(1, this.stage.room() - 3);
    if (matchesKey(data, "enter")) this.#submit();
    else if (matchesKey(data, "up")) this.#scroll(-1);
    else if (matchesKey(data, "down")) this.#scroll(1);
    else if (matchesKey(data, "pageUp")) this.#scroll(-page);
    else if (matchesKey(data, "pageDown")) this.#scroll(page);
    else this.#answer.handleInput(data);
  }

  #scroll(lines: number): void {
    this.#top = (this.#top ?? 0) + lines;
  }

  protected body(width: number): string[] {
    this.#answer.focused = this.focused;
    return [...this.#subjectLines(width, this.stage.room() - 1), ...this.#answer.render(width)];
  }

  #subjectLines(width: number, room: number): string[] {
    if (this.#drawn?.width !== width) this.#drawn = { width, lines: this.#draw(width) };
    const { lines } = this.#drawn;
    if (lines.length <= room) return lines;
    const rows = Math.max(1, room - 1);
    // On a small screen, the context above a change could fill all the room.
    const change = lines.findIndex((line) => /^ *\d* ?[+-] /.test(stripAnsi(line)));
    this.#top ??= this.subject.diff && change >= rows - 1 ? change : 0;
    const top = this.#top = Math.max(0, Math.min(this.#top, lines.length - rows));
    return [
      ...lines.slice(top, top + rows),
      this.stage.theme.caution(`↑↓ lines ${top + 1}-${top + rows} of ${lines.length}`),
    ];
  }

  protected keys(): string[] {
    const { bold, dim } = this.stage.theme;
    const words = ["y", "n", ...this.#grants.map(([word]) => word)].map(bold);
    const basic = [`${bold("y")} yes`, `${bold("n")} no`];
    const full = [...basic, ...this.#grants.map(([word, meaning]) => `${bold(word)} ${dim(meaning)}`)];
    const hint = this.#answer.getValue() ? "Ctrl+U clears" : "Esc cancels";
    return [[...full, dim(hint)], full, [...basic, ...words.slice(2)], words].map((parts) =>
      parts.join("  ")
    );
  }
}
