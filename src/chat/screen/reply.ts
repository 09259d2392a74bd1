import { plural } from "../../core/text.ts";
import { Block, FoldingBlock } from "./block.ts";
import { hang, inert } from "./lines.ts";
import { LiteralMarkdown } from "./literal_markdown.ts";

const LIVE_LINES = 3;

/** The model's reasoning: its latest lines while it streams, and one line afterwards, unless unfolded. */
export class Reasoning extends FoldingBlock {
  #text = "";
  #streaming = true;

  protected get kindIsOpen(): boolean {
    return this.look.view.reasoning;
  }

  append(text: string): void {
    this.#text += text;
    this.invalidate();
  }

  finish(text = this.#text): void {
    this.#text = text;
    this.#streaming = false;
    this.invalidate();
  }

  protected draw(width: number): string[] {
    const { theme, view } = this.look;
    const text = inert(this.#text).trim();
    if (text === "") return [];
    const body = (text: string): string[] =>
      hang("", text, width - 2).map((line) => theme.dim(`│ ${theme.italic(line)}`));
    if (this.open) return [theme.dim("▾ Reasoning"), ...body(text)];
    const title = theme.dim(`▸ Reasoning · ${plural(text.split(/\s+/).length, "word")} · Ctrl+T`);
    const live = this.#streaming && !view.compact && !view.reducedMotion;
    return [
      title,
      ...live ? body(text.slice(text.lastIndexOf("\n", text.length - 2000) + 1)).slice(-LIVE_LINES) : [],
    ];
  }
}

/** What the model says, as Markdown. */
export class Speech extends Block {
  #text = "";
  readonly #markdown = new LiteralMarkdown(this.look.theme);

  append(text: string): void {
    this.finish(this.#text + text);
  }

  finish(text: string): void {
    this.#text = text;
    this.invalidate();
  }

  protected draw(width: number): string[] {
    return this.#markdown.render(inert(this.#text).trim(), Math.max(2, width - 2))
      .map((line, index) => `${index === 0 ? "● " : "  "}${line}`.trimEnd());
  }
}
