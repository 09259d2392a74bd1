import type { ToolResult } from "../../agent/tools/tool.ts";
import { oneLine, plural } from "../../core/text.ts";
import { OWN_COMMAND } from "../commands/shell_line.ts";
import { FoldingBlock, type Look } from "./block.ts";
import { drawDiff } from "./diff_lines.ts";
import { hang, inert } from "./lines.ts";

const FOLDED_LINES = { output: 3, diff: 12, live: 5 };
/** A command's summary comes last, so these fold to their first line, which says how it ended, and this many more. */
const LAST_LINES = new Map([["run_shell", 4], ["start_background", 4], ["check_process", 4], [
  OWN_COMMAND,
  20,
]]);

/** A progress bar draws over its own line, and only its last state counts. */
const lastWritten = (output: string): string => output.replace(/^[^\n]*\r(?=[^\r\n])/gm, "");

/** One tool call: what was asked, then its diff or output. */
export class ToolCard extends FoldingBlock {
  #outcome?: ToolResult;
  #tail = "";

  constructor(look: Look, private readonly tool: string, private readonly summary: string) {
    super(look);
  }

  protected get kindIsOpen(): boolean {
    return this.look.cardsOpen;
  }

  /** The end of what it has printed so far. */
  progress(tail: string): void {
    this.#tail = tail;
    this.invalidate();
  }

  finish(outcome: ToolResult): void {
    this.#outcome = outcome;
    this.invalidate();
  }

  protected draw(width: number): string[] {
    const { theme, view } = this.look;
    const outcome = this.#outcome;
    const mark = !outcome ? theme.caution("○") : outcome.ok ? theme.good("✓") : theme.bad("✗");
    const call = `${theme.bold(oneLine(this.tool))} ${oneLine(this.summary)}`.trimEnd();
    const title = this.open ? hang(`${mark} `, call, width) : [`${mark} ${call}`];
    if (view.compact && outcome?.ok !== false && !this.open && this.tool !== OWN_COMMAND) return title;
    const body = outcome ? this.#result(outcome, width - 4) : this.#live(width - 4);
    return [...title, ...body.map((line) => `  ${theme.dim("│")} ${line}`)];
  }

  #live(width: number): string[] {
    const text = inert(lastWritten(this.#tail)).trimEnd();
    return text ? hang("", text, width, this.look.theme.dim).slice(-FOLDED_LINES.live) : [];
  }

  #result({ ok, output, diff }: ToolResult, width: number): string[] {
    const { theme } = this.look;
    const last = LAST_LINES.get(this.tool);
    const changed = diff
      ? this.#folded(drawDiff(diff, width, theme, this.summary), FOLDED_LINES.diff, 0)
      : [];
    // An edit's output only repeats its diff, but a command can both print and change files.
    if (diff && ok && last === undefined && !this.open) return changed;
    const text = inert(last === undefined ? output : lastWritten(output)).trimEnd() || "(no output)";
    const printed = hang("", text, width, ok ? theme.dim : theme.bad);
    return [...changed, ...this.#folded(printed, last === undefined ? FOLDED_LINES.output : 1, last ?? 0)];
  }

  #folded(lines: string[], first: number, last: number): string[] {
    const hidden = lines.length - first - last;
    if (this.open || hidden <= 1) return lines;
    return lines.toSpliced(first, hidden, this.look.theme.dim(`… ${plural(hidden, "more line")} · Ctrl+O`));
  }
}
