import type { CodePlace } from "./places.ts";

/** What speaks for a place being at fault. */
export interface Signs {
  /** Ochiai's measure, from 0 to 1, for each run of its statements that a failing test entered. */
  coverage: number[];
  /** The failing tests that ran it. */
  ranBy: Set<string>;
  /** From 0 to 1: how often, and how near the error, the tracebacks pass through it. */
  traceback: number;
  /** From 0 to 1: how many of the failures speak of it. */
  named: number;
  changed: boolean;
}

export interface Suspect extends CodePlace, Signs {
  score: number;
  /** It lies outside what may change. */
  closed: boolean;
}

/** How many places a receipt names. The search has the attempts of as many. */
export const LIKELIEST = 3;

export const ochiai = (failingRuns: number, allRuns: number, failingTests: number): number =>
  failingRuns / Math.sqrt(allRuns * failingTests);

/** Coverage counts 1. The others were chosen on the benchmark's tuning set, but for a change, which outweighs them. */
const WEIGHTS = { traceback: 0.6, named: 0.2, size: 0.3, changed: 2 };

/** `best` is the highest coverage of any place. Of two places that tests cannot tell apart, the bigger holds more bugs. */
function scoreOf({ coverage, traceback, named, changed }: Signs, best: number): number {
  const own = Math.max(0, ...coverage);
  const size = Math.log1p(coverage.filter((each) => each > own * 0.9).length);
  return (own && own / best) * (1 + WEIGHTS.size * size) + WEIGHTS.traceback * traceback +
    WEIGHTS.named * named +
    (changed ? WEIGHTS.changed : 0);
}

export function rank(
  evidence: ReadonlyMap<CodePlace, Signs>,
  mayChange: (path: string) => boolean,
): Suspect[] {
  const best = evidence.values().reduce((most, { coverage }) => Math.max(most, ...coverage), 0);
  return [...evidence].map(([place, signs]) => (
    { ...place, ...signs, score: scoreOf(signs, best), closed: !mayChange(place.path) }
  )).sort((a, b) => b.score - a.score || b.code.length - a.code.length);
}
