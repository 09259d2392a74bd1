import type { Target } from "../packet/packet.ts";
import { findSymbol, type Outline } from "./outline.ts";
import { countNewlines } from "../text/spans.ts";

/** A file, and the parts of it that a packet names. */
export interface SourceFile {
  path: string;
  /** With LF line ends and no byte order mark; null when the file does not exist. */
  text: string | null;
  targets: Target[];
}

/** What the targets of one file add up to. */
export interface Scope {
  whole: boolean;
  symbols: string[];
  /** First and last line, counted from 1; in order, and none touches the next. */
  ranges: [number, number][];
}

export function scopeOf(targets: readonly Target[]): Scope {
  if (targets.length === 0 || targets.some((target) => !target.symbol && !target.lines)) {
    return { whole: true, symbols: [], ranges: [] };
  }
  const ranges: [number, number][] = [];
  const given = targets.flatMap((target) => target.lines ? [target.lines] : []);
  for (const [first, last] of given.sort((a, b) => a[0] - b[0])) {
    const previous = ranges.at(-1);
    if (previous && first <= previous[1] + 1) previous[1] = Math.max(previous[1], last);
    else ranges.push([first, last]);
  }
  return { whole: false, symbols: [...new Set(targets.flatMap((target) => target.symbol ?? []))], ranges };
}

/** Whether a file is edited as one text: it has no outline, or it is data and the scope names no part that it has. */
export const isPlainText = ({ whole, symbols, ranges }: Scope, outline: Outline | undefined): boolean =>
  ranges.length === 0 && (!outline ||
    (!outline.language.isCode &&
      (whole || symbols.some((symbol) => findSymbol(outline, symbol).length === 0))));

/** The scope as line ranges alone: each symbol stands for the lines that it covers. */
export function rangesOf(scope: Scope, outline: Outline | undefined): [number, number][] {
  const lineAt = (at: number): number => countNewlines(outline!.text.slice(0, at)) + 1;
  const covered = scope.symbols
    .flatMap((symbol) => outline ? findSymbol(outline, symbol) : [])
    .map(({ start, end }): [number, number] => [lineAt(start), lineAt(end)]);
  return scopeOf([...scope.ranges, ...covered].map((lines) => ({ path: "", lines }))).ranges;
}
