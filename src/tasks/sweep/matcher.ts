import type { Span } from "../../text/spans.ts";

export interface Match extends Span {
  /** With `replace`: the text that takes its place. Matches then do not overlap. */
  replacement?: string;
}

/** Finds the places in a file, in the order of the text. Undefined for a file that the search cannot read. */
export interface Matcher<M extends Match = Match> {
  matchesIn(file: { path: string; text: string }): Promise<M[] | undefined>;
  /** Called after the first search. Gives what the user must know of it, and throws if it could read nothing. */
  review?(foundAny: boolean): string | undefined;
}
