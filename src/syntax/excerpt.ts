import { estimateTokens } from "../core/text.ts";
import { shifted } from "./indent.ts";
import { headOf } from "./item.ts";
import { ancestorsOf, indentOfItem, type Item, type Outline, stubOf } from "./outline.ts";
import { lineStart, slice, type Span } from "../text/spans.ts";

const SHORT_COMMENT_LINES = 2;

/** An item's own text, moved to the left margin. */
export function flushLeft(outline: Outline, item: Item): string {
  const text = shifted(outline, item, indentOfItem(outline, item), "");
  const inGroup = outline.language.namespaces === "group" && item.parent && item.leads.length === 0;
  const keyword = inGroup ? /^\w+ /.exec(slice(outline.text, item.parent!.code))?.[0] : undefined;
  return (keyword ?? "") + text;
}

/** A choice of a file's items within a budget, each in full or as one line, shown inside their owners. */
export class Excerpt {
  readonly #shown = new Map<Item, string>();
  readonly #opened = new Set<Item>();

  constructor(private readonly outline: Outline, private tokensLeft: number) {}

  has(item: Item): boolean {
    return [item, ...ancestorsOf(item)].some((shown) => this.#shown.has(shown));
  }

  /** Adds an item in full, if that takes no more than `maxTokens`. */
  addFull(item: Item, maxTokens = Infinity): boolean {
    const limit = Math.min(maxTokens, this.tokensLeft);
    if (item.end - item.start > limit * 12) return false;
    return this.#add(item, slice(this.outline.text, item), limit);
  }

  /** As `addFull`, less the documentation of a long-winded item, which costs more to read than its code. */
  addCode(item: Item, maxTokens: number): boolean {
    const { text } = this.outline;
    const isLong = (span: Span): boolean => slice(text, span).split("\n").length > SHORT_COMMENT_LINES;
    const leads = { start: item.start, end: item.code.start };
    const start = item.leads.every(({ kind }) => kind === "comment") && isLong(leads)
      ? leads.end
      : item.start;
    const { docstring } = item;
    const code = docstring && isLong(docstring) && docstring.end < item.code.end
      ? text.slice(start, docstring.start) + text.slice(docstring.end, item.end).trimStart()
      : text.slice(start, item.end);
    const limit = Math.min(maxTokens, this.tokensLeft);
    return code.length <= limit * 12 && this.#add(item, code, limit);
  }

  /** Of an import that lists names, adds only those among `used`. One that has none of them is left out. */
  addImport(item: Item, used: ReadonlySet<string>): void {
    const code = slice(this.outline.text, item);
    const [, head, names, tail = ""] = this.outline.language.listedNames?.exec(code) ?? [];
    if (head === undefined || names === undefined) return void this.addFull(item);
    const kept = names.split(",").map((name) => name.trim()).filter((name) =>
      used.has(name.split(/[\s:]+/).at(-1)!.split(".")[0]!)
    );
    if (kept.length > 0) this.#add(item, head + kept.join(", ") + tail, this.tokensLeft);
  }

  /** Adds an item as `text`, a shortened form of it. */
  addAs(item: Item, text: string): boolean {
    return this.#add(item, text, this.tokensLeft);
  }

  addStub(item: Item): boolean {
    return !this.#opened.has(item) && this.#add(item, stubOf(this.outline, item), this.tokensLeft);
  }

  /** Shows the first lines of the item's owners, even if nothing inside them is shown. */
  openAround(item: Item): void {
    for (const owner of ancestorsOf(item)) {
      if (!this.#opened.has(owner)) this.tokensLeft -= estimateTokens(headOf(this.outline, owner));
      this.#opened.add(owner);
    }
  }

  toString(): string {
    return this.#render(this.outline.items);
  }

  #add(item: Item, text: string, limit: number): boolean {
    if (this.has(item)) return true;
    const tokens = estimateTokens(text) + 1;
    if (tokens > limit) return false;
    this.tokensLeft -= tokens;
    this.#shown.set(item, text);
    this.openAround(item);
    return true;
  }

  #render(items: readonly Item[]): string {
    const { text, language } = this.outline;
    let result = "";
    let previous: { item: Item; long: boolean } | undefined;
    for (const item of items) {
      let shown = this.#shown.get(item);
      if (shown === undefined && this.#opened.has(item)) {
        const closer = language.block === "indent" ? "" : text.slice(item.body!.end, item.code.end);
        const indent = closer
          ? text.slice(lineStart(text, item.body!.end), item.body!.end).match(/^\s*/)![0]
          : "";
        shown = [headOf(this.outline, item), this.#render(item.children), indent + closer].filter(Boolean)
          .join("\n");
      }
      if (shown === undefined) continue;
      const long = shown.includes("\n") && item.kind !== "import";
      if (previous) result += long || previous.long || previous.item.kind !== item.kind ? "\n\n" : "\n";
      result += indentOfItem(this.outline, item) + shown;
      previous = { item, long };
    }
    return result;
  }
}
