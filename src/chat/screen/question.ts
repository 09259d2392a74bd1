import { matchesKey, parseKey } from "@earendil-works/pi-tui";
import type { ApprovalRequest } from "../../agent/tools/approval.ts";
import { stripAnsi } from "../../core/text.ts";
import type { Consent } from "../session/front.ts";
import { Dialog, type DialogHost } from "./dialog.ts";
import { drawDiff } from "./diff_lines.ts";
import { hang, inert } from "./lines.ts";

/** With `tool`, "always" is an answer too. */
type Subject = Partial<ApprovalRequest>;

const ANSWERS: Record<string, Consent> = { y: "yes", n: "no", a: "always" };

const CAUTIONS: Partial<Record<ApprovalRequest["kind"], string>> = {
  unsandboxed: "There is no sandbox: it runs with your rights.",
  git: "It runs on your repository, with your rights.",
  mcp: "The MCP server acts with your rights.",
};

/**
 * Yes or no, over a diff or arguments that can be scrolled through in full. Enter answers nothing, so that
 * a message sent at the wrong moment cannot approve.
 */
export class Question extends Dialog<Consent> {
  #drawn?: { width: number; lines: string[] };
  #top?: number;

  constructor(stage: DialogHost<Consent>, title: string, private readonly subject: Subject) {
    super(stage, title, stage.theme.caution);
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
    const answer = ANSWERS[parseKey(data)?.replace("shift+", "").toLowerCase() ?? ""];
    const page = Math.max(1, this.stage.room() - 2);
    if (answer && (answer !== "always" || this.subject.tool)) this.stage.close(answer);
    else if (matchesKey(data, "up")) this.#scroll(-1);
    else if (matchesKey(data, "down")) this.#scroll(1);
    else if (matchesKey(data, "pageUp")) this.#scroll(-page);
    else if (matchesKey(data, "pageDown") || matchesKey(data, "space")) this.#scroll(page);
  }

  #scroll(lines: number): void {
    this.#top = (this.#top ?? 0) + lines;
  }

  protected body(width: number): string[] {
    if (this.#drawn?.width !== width) this.#drawn = { width, lines: this.#draw(width) };
    const { lines } = this.#drawn;
    if (lines.length <= this.stage.room()) return lines;
    const rows = Math.max(1, this.stage.room() - 1);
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
    const basic = `${bold("y")} yes  ${bold("n")} no`;
    if (!this.subject.tool) return [basic];
    const always = `${basic}  ${bold("a")} always`;
    return [`${always} allow ${inert(this.subject.tool)} here  ${dim("Esc cancels the turn")}`, always];
  }
}
