import { describe } from "../core/events/describe.ts";
import type { LexEvent } from "../core/events/event.ts";
import { printable } from "../core/text.ts";
import { write } from "./output.ts";

const ERASE_LINE = "\r\x1b[2K";

/** Draws events on stderr. Passing figures share one line on a terminal, and stay out of a pipe. */
export class Progress {
  #showingFigure = false;

  constructor(private readonly onTerminal: boolean) {}

  show(event: LexEvent): void {
    const description = describe(event);
    if (!description || (description.passing && !this.onTerminal)) return;
    this.clear();
    const text = printable(description.text);
    if (!description.passing) return write(Deno.stderr, `${text}\n`);
    write(Deno.stderr, text.replace(/\s+/g, " ").slice(0, (Deno.consoleSize().columns || 80) - 1));
    this.#showingFigure = true;
  }

  clear(): void {
    if (this.#showingFigure) write(Deno.stderr, ERASE_LINE);
    this.#showingFigure = false;
  }
}
