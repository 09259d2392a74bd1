import { Markdown } from "@earendil-works/pi-tui";
import { highlighted } from "./highlight.ts";
import type { Theme } from "./theme.ts";

// Markdown reads `__init__.py` as bold, and `src/**/*.py`, `\d\.` and `<!-- x -->` lose characters too. So these
// marks are swapped for noncharacters while it is drawn, but for the stars of a list or a rule, and those around words.

const MARKS = "*_\\<&";
const STAND_INS = "\ufdd0\ufdd1\ufdd2\ufdd3\ufdd4";
const MARKUP_OR_MARK =
  /^[ >]*(?:\*(?: *\*){2,} *$|\* )|\\\||(?<![\w*/.\\])(?<stars>\*\*\*?(?![\s*/])|\*(?![\s*/._]))(?<words>.+?)(?<![\s*/\\])\k<stars>(?![\w*/])|[*_\\<&]/gm;

const shield = (text: string): string => text.replace(/[*_\\<&]/g, (mark) => STAND_INS[MARKS.indexOf(mark)]!);
const unshield = (text: string): string =>
  text.replace(/[\ufdd0-\ufdd4]/g, (standIn) => MARKS[STAND_INS.indexOf(standIn)]!);

/** Markdown in which paths, names and patterns keep every character, and code is highlighted. */
export class LiteralMarkdown {
  readonly #markdown: Markdown;

  constructor(theme: Theme) {
    const highlightCode = (code: string, info = ""): string[] =>
      highlighted(unshield(code), info.split(/\s/)[0]!, theme) ?? code.split("\n").map(theme.accent);
    this.#markdown = new Markdown("", 0, 0, { ...theme.markdown, highlightCode }, undefined, {
      renderLatex: false,
    });
  }

  render(text: string, width: number): string[] {
    this.#markdown.setText(text.replace(MARKUP_OR_MARK, (found, stars?: string, words?: string) => {
      if (stars) return stars + shield(words!) + stars;
      return found.length === 1 ? shield(found) : found;
    }));
    return this.#markdown.render(width).map(unshield);
  }
}
