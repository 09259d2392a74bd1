import { estimateTokens, plural } from "../core/text.ts";
import type { Intent } from "../packet/intent.ts";
import { codeOf, type Item, type Outline } from "../syntax/outline.ts";
import { type Span, wordsOf } from "../text/spans.ts";

const HUNK_TOKENS = 12;

/** What it means for a task that the model sees only a part of a file. */
export interface Hidden {
  /** Why that part cannot be trusted to hold the work. */
  doubt?: string;
  /** Even a test that fails now, and would show the work to be done, does not lift the doubt. */
  isCertain?: boolean;
}

/** The lines of a file that have a name which the goal points at. */
export class Mentions {
  /** The goal is about every use of those names, and not about one place. */
  readonly mustAllChange: boolean;
  readonly #found: { index: number; start: number; text: string; names: Set<string> }[] = [];
  readonly #isCode: boolean;

  constructor(
    text: string,
    intent: Intent,
    definitions: readonly Item[],
    tests: readonly Span[],
    outline?: Outline,
  ) {
    const { words, mentions, outgoing, reachesCallers } = intent;
    const imported = outline?.items.filter(({ kind }) => kind === "import")
      .flatMap((item) => outline.language.bindings(codeOf(outline, item))) ?? [];
    const known = [...imported, ...definitions.filter(({ kind, parent }) => kind !== "value" || !parent)]
      .flatMap(({ name }) => name && words.has(name) ? [name] : []);
    const names = outgoing.size > 0
      ? outgoing
      : mentions.size > 0 && !wordsOf(text).isDisjointFrom(mentions)
      ? mentions
      : new Set(known);
    let start = 0;
    for (const [index, line] of names.size > 0 ? text.split("\n").entries() : []) {
      const own = wordsOf(line).intersection(names);
      if (own.size > 0 && !touches(tests, start, line)) {
        this.#found.push({ index, start, text: line, names: own });
      }
      start += line.length + 1;
    }
    this.mustAllChange = outgoing.size > 0 || reachesCallers;
    this.#isCode = definitions.length > 0;
  }

  get lines(): number[] {
    return this.#found.map(({ index }) => index);
  }

  /** The names on the lines that these definitions do not hold. */
  outside(items: readonly Item[]): string[] {
    return this.#found.flatMap(({ start, text, names }) => touches(items, start, text) ? [] : [...names]);
  }

  /** Whether the work may lie outside these definitions. That they are called from there is no sign of it. */
  reachBeyond(items: readonly Item[]): boolean {
    return this.outside(items).some((name) =>
      this.mustAllChange || !items.some((item) => item.path.includes(name))
    );
  }

  missedBy(excerpt: string, maxTokens: number): Hidden {
    if (this.#found.length === 0) return this.#isCode ? { doubt: "the goal names nothing in it" } : {};
    // An excerpt takes these lines first, and in order.
    const names = new Set(this.#found.flatMap(({ names }) => [...names]));
    const unseen =
      this.#found[excerpt.split("\n").filter((line) => !wordsOf(line).isDisjointFrom(names)).length];
    // A reply holds each line that it changes twice, and the marks round them.
    const replyTokens = this.#found.reduce(
      (sum, { text }) => sum + 2 * estimateTokens(text) + HUNK_TOKENS,
      0,
    );
    const missed = unseen ?? (this.mustAllChange && replyTokens > maxTokens ? this.#found.at(-1) : undefined);
    if (!missed) return {};
    const [name] = missed.names;
    return {
      doubt: `the ${
        plural(this.#found.length, "line")
      } with what the goal names, such as \`${name}\`, are too many`,
      isCertain: this.mustAllChange,
    };
  }
}

const touches = (spans: readonly Span[], start: number, line: string): boolean =>
  spans.some((span) => span.start <= start + line.length && start < span.end);
