import { join } from "node:path";
import type { Syntax } from "../../syntax/parsers.ts";
import { textOf } from "../../workspace/snapshot.ts";
import type { Rig } from "../rig.ts";
import { type CodeFile, plantProbes, type ProbedPoint } from "./plant.ts";

const LOG = "lex-probes.log";

/** What one test ran. Code that runs outside any test has the name "". */
export interface TestCoverage {
  name: string;
  /** Where the test is written, if its probe could tell. */
  place?: { path: string; first: number; last: number };
  points: Set<ProbedPoint>;
}

/** Reads the lines that `syntax/probes.ts` describes. The test that reported last comes last. */
function readCoverage(log: string, points: readonly ProbedPoint[]): TestCoverage[] {
  const tests = new Map<string, TestCoverage>();
  const running = new Map<string, TestCoverage>();
  for (const [, key, title, id] of log.matchAll(/^(\S+) (?:@(.*)|(\d+))\r?$/gm)) {
    if (title === undefined) {
      const point = points[Number(id)];
      if (point) running.get(key!)?.points.add(point);
      continue;
    }
    const [, path, first, last, name = title] = /^(.+?):(\d+)-(\d+)(?: |$)(.*)/.exec(title) ?? [];
    const place = path ? { path, first: Number(first), last: Number(last) } : undefined;
    const test = tests.get(title) ?? { name, place, points: new Set() };
    tests.delete(title);
    tests.set(title, test);
    running.set(key!, test);
  }
  return [...tests.values()];
}

/**
 * Runs the command once with probes in `files`. Empty when the probed code does not build, or the
 * tests run other code than these files.
 */
export async function measureCoverage(
  rig: Rig,
  command: string,
  syntax: Syntax,
  files: readonly CodeFile[],
): Promise<TestCoverage[]> {
  const { changes, points } = await plantProbes(syntax, files, join(rig.candidate.root, LOG));
  if (points.length === 0) return [];
  const log = { path: LOG, before: null, after: new Uint8Array() };
  const trials = await rig.trial([...changes, log], { test: [command] });
  const printed = trials.flatMap(({ text }) => text.match(/(?<=lex-probe ).*/g) ?? []);
  // A log that is too big to read costs only the coverage.
  const written = textOf(await rig.candidate.read(LOG).catch(() => null));
  return readCoverage([written, ...printed].join("\n"), points);
}
