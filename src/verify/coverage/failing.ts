import type { Frame } from "../runners/runner.ts";
import type { TestCoverage } from "./coverage.ts";

const partsOf = (name: string): string => ` ${name.split(/[\s.:/>›()]+/).filter(Boolean).join(" ")} `;

/** From 0 to 1. A runner prints a test's name with more or less of its file and suites than a probe sees. */
function likeness(printed: string, probed: string): number {
  const [short, long] = [printed, probed].sort((a, b) => a.length - b.length) as [string, string];
  return short.trim() && long.includes(short) ? short.length / long.length : 0;
}

/**
 * The tests that the runner's `names` and `frames` stand for. Where they stand for none, as after a crash or an endless
 * loop, it is the test that ran last.
 */
export function failingAmong(
  tests: readonly TestCoverage[],
  names: readonly string[],
  frames: readonly Frame[],
): Set<TestCoverage> {
  const holds = ({ place }: TestCoverage, { path, line }: Frame): boolean =>
    place?.path === path && place.first <= line && line <= place.last;
  const framed = new Set(tests.filter((test) => frames.some((frame) => holds(test, frame))));
  const parts = tests.map(({ name }) => partsOf(name));
  const named = names.map(partsOf).flatMap((name) => {
    const scores = tests.map((test, index) => {
      const score = likeness(name, parts[index]!);
      return score > 0 && framed.has(test) ? score + 1 : score;
    });
    const best = scores.reduce((a, b) => Math.max(a, b), 0);
    return tests.filter((_, index) => best > 0 && scores[index] === best);
  });
  // A title that the runner fills in from a table is known only by its place.
  const unnamed = frames.filter((frame) => !named.some((test) => holds(test, frame)))
    .flatMap((frame) => tests.filter((test) => holds(test, frame)));
  const failing = [...named, ...unnamed];
  return new Set(failing.length > 0 ? failing : tests.slice(-1));
}
