import type { ToolResult } from "../../agent/tools/tool.ts";
import { plural } from "../../core/text.ts";
import { FoldingBlock, type Look } from "./block.ts";
import { drawDiff } from "./diff_lines.ts";
import { hang, inert, oneLine } from "./lines.ts";

const FOLDED_LINES = { output: 3, diff: 12 };

/** One tool call: what was asked, then its diff or output. */
export class ToolCard extends FoldingBlock {
  #outcome?: ToolResult;

  constructor(look: Look, private readonly tool: string, private readonly summary: string) {
    super(look);
  }

  protected get kindIsOpen(): boolean {
    return this.look.cardsOpen;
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
    if (!outcome || (view.compact && outcome.ok && !this.open)) return title;

    const output = (): string[] =>
      hang(
        "",
        inert(outcome.output).trimEnd() || "(no output)",
        width - 4,
        outcome.ok ? theme.dim : theme.bad,
      );
    const diff = outcome.diff ? drawDiff(outcome.diff, width - 4, theme, this.summary) : [];
    // A command can both print and change files.
    const body = diff.length === 0 ? output() : outcome.ok && !this.open ? diff : [...diff, ...output()];
    const room = this.open ? Infinity : FOLDED_LINES[diff.length > 0 ? "diff" : "output"];
    const shown = body.length > room + 1
      ? [...body.slice(0, room), theme.dim(`… ${plural(body.length - room, "more line")} · Ctrl+O`)]
      : body;
    return [...title, ...shown.map((line) => `  ${theme.dim("│")} ${line}`)];
  }
}
