import type { MarkdownTheme, SelectListTheme } from "@earendil-works/pi-tui";
import type { Mode } from "../../core/config/agent_settings.ts";
import type { Env } from "../../core/platform.ts";

export type Style = (text: string) => string;

const plain: Style = (text) => text;
const sgr = (on: number, off: number): Style => (text) => text && `\x1b[${on}m${text}\x1b[${off}m`;

/** Only the terminal's own colours, so that light and dark themes both read well. No meaning rests on colour alone. */
export class Theme {
  readonly bold = sgr(1, 22);
  readonly dim = sgr(2, 22);
  readonly italic = sgr(3, 23);
  readonly accent: Style;
  readonly good: Style;
  readonly bad: Style;
  readonly caution: Style;
  readonly mode: Record<Mode, Style>;
  readonly markdown: MarkdownTheme;
  /** By the scopes of highlight.js. */
  readonly syntax: Map<string, Style>;
  readonly list: SelectListTheme;

  constructor(env: Env) {
    const colour = (code: number): Style => env.NO_COLOR ? plain : sgr(code, 39);
    const { bold, dim, italic } = this;
    const accent = this.accent = colour(36);
    this.good = colour(32);
    this.bad = colour(31);
    this.caution = colour(33);
    this.mode = { ask: this.good, plan: colour(35), build: accent };
    const scopes: [Style, string][] = [
      [colour(35), "keyword selector-tag"],
      [this.good, "string regexp addition"],
      [this.caution, "number literal symbol"],
      [colour(34), "title name section"],
      [accent, "built_in type attr meta subst"],
      [this.bad, "deletion"],
      [dim, "comment"],
    ];
    this.syntax = new Map(
      scopes.flatMap(([style, names]) => names.split(" ").map((name) => [name, style] as const)),
    );
    this.markdown = {
      heading: (text) => bold(accent(text)),
      link: accent,
      linkUrl: dim,
      code: accent,
      codeBlock: accent,
      codeBlockBorder: dim,
      quote: italic,
      quoteBorder: dim,
      hr: dim,
      listBullet: dim,
      bold,
      italic,
      strikethrough: sgr(9, 29),
      underline: sgr(4, 24),
    };
    this.list = {
      selectedPrefix: accent,
      selectedText: (text) => bold(accent(text)),
      description: dim,
      scrollInfo: dim,
      noMatch: dim,
    };
  }
}
