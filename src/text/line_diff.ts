import { diffArrays } from "diff";
import { firstPast } from "./spans.ts";

/** Lines `from` up to `to` of the old text became lines `newFrom` up to `newTo` of the new one. */
export interface LineChange {
  from: number;
  to: number;
  newFrom: number;
  newTo: number;
}

type Lines = readonly string[];

/** Steps that one search for a shortest edit may take for each line, which keeps the whole diff linear. */
const STEPS_PER_LINE = 200;

/** The changes from `before` to `after`, in order. Exact always, and shortest unless that would be slow. */
export function diffLines(before: Lines, after: Lines): LineChange[] {
  const whole = trimmed(before, after, { from: 0, to: before.length, newFrom: 0, newTo: after.length });
  return shortest(before, after, whole) ?? betweenAnchors(before, after, whole).flatMap((gap) => {
    const rest = trimmed(before, after, gap);
    return shortest(before, after, rest) ?? [rest];
  });
}

function trimmed(before: Lines, after: Lines, { from, to, newFrom, newTo }: LineChange): LineChange {
  while (from < to && newFrom < newTo && before[from] === after[newFrom]) from++, newFrom++;
  while (from < to && newFrom < newTo && before[to - 1] === after[newTo - 1]) to--, newTo--;
  return { from, to, newFrom, newTo };
}

function shortest(before: Lines, after: Lines, span: LineChange): LineChange[] | undefined {
  const [removed, added] = [span.to - span.from, span.newTo - span.newFrom];
  if (removed === 0 || added === 0) return removed + added === 0 ? [] : [span];
  const maxEditLength = Math.min(400, Math.ceil(Math.sqrt(STEPS_PER_LINE * (removed + added))));
  const parts = diffArrays(before.slice(span.from, span.to), after.slice(span.newFrom, span.newTo), {
    maxEditLength,
  });
  if (!parts) return undefined;
  const changes: LineChange[] = [];
  let [at, newAt] = [span.from, span.newFrom];
  for (const part of parts) {
    const [to, newTo] = [at + (part.added ? 0 : part.count), newAt + (part.removed ? 0 : part.count)];
    if (part.added || part.removed) {
      const last = changes.at(-1);
      if (last?.to === at && last.newTo === newAt) Object.assign(last, { to, newTo });
      else changes.push({ from: at, to, newFrom: newAt, newTo });
    }
    [at, newAt] = [to, newTo];
  }
  return changes;
}

/** Splits `span` at the lines that occur once on each side and keep their order, as patience diff does. */
function betweenAnchors(before: Lines, after: Lines, span: LineChange): LineChange[] {
  const unique = uniqueLines(after, span.newFrom, span.newTo);
  const pairs: [number, number][] = [];
  for (const [line, index] of uniqueLines(before, span.from, span.to)) {
    const newIndex = unique.get(line) ?? -1;
    if (index >= 0 && newIndex >= 0) pairs.push([index, newIndex]);
  }
  const gaps: LineChange[] = [];
  let { from, newFrom } = span;
  for (const [to, newTo] of [...longestRising(pairs), [span.to, span.newTo] as const]) {
    if (from < to || newFrom < newTo) gaps.push({ from, to, newFrom, newTo });
    [from, newFrom] = [to + 1, newTo + 1];
  }
  return gaps;
}

/** Each line's index, or -1 for one that is repeated. */
function uniqueLines(lines: Lines, from: number, to: number): Map<string, number> {
  const indexes = new Map<string, number>();
  for (let i = from; i < to; i++) indexes.set(lines[i]!, indexes.has(lines[i]!) ? -1 : i);
  return indexes;
}

function longestRising(pairs: [number, number][]): [number, number][] {
  const tails: number[] = [];
  const previous = pairs.map(([, value], index) => {
    const low = firstPast(tails, (tail) => pairs[tail]![1] >= value);
    tails[low] = index;
    return tails[low - 1];
  });
  const chain: [number, number][] = [];
  for (let index = tails.at(-1); index !== undefined; index = previous[index]) chain.push(pairs[index]!);
  return chain.reverse();
}
