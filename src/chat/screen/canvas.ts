import { TuiAltScreen } from "@earendil-works/pi-tui";

/**
 * The alternate screen. When lex runs from source without `--quiet`, Deno clears its own progress bar each time
 * a Worker loads, which erases all below the cursor. So there, each frame paints the unchanged rows too.
 */
export class Canvas extends TuiAltScreen {
  protected override doRender(): void {
    super.doRender();
    if (Deno.build.standalone || this.stopped) return;
    const rows = this.getScreenLines().map((line, row) => `\x1b[${row + 1};1H${line}`);
    this.terminal.write(`\x1b7${rows.join("")}\x1b8`);
  }
}
