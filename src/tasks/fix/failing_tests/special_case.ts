import { knownLines } from "../../../text/spans.ts";
import type { FileChange } from "../../../workspace/change.ts";
import { textOf } from "../../../workspace/snapshot.ts";

/** 0 and 1 are left out: they are the usual base cases. */
const LITERAL = /(?<![\w.])(?![01]\b(?!\.\d))\d+(?:\.\d+)?\b|"[^"\n]+"|'[^'\n]+'/g;
const COMPARED = new RegExp(`(?:={2,3}|\\bcase)[\\s([]*(?:${LITERAL.source})`, "g");

const literalsIn = (text: string): Set<string> =>
  new Set(text.match(LITERAL)?.map((literal) => literal.replace(/^["']|["']$/g, "")));

/**
 * Whether the change looks for one value of the failing test and brings in another, as `if n == 10: return 90` does.
 * That may also be a case that was missing, so it takes a reader to tell.
 */
export function answersTheTest(changes: readonly FileChange[], oldCode: string, failure: string): boolean {
  const added = changes.flatMap(({ before, after }) => [
    ...knownLines(textOf(after)).difference(knownLines(textOf(before))),
  ]).join("\n");
  const copied = literalsIn(added).difference(literalsIn(oldCode)).intersection(literalsIn(failure));
  return copied.size > 1 && !copied.isDisjointFrom(literalsIn(added.match(COMPARED)?.join("\n") ?? ""));
}
