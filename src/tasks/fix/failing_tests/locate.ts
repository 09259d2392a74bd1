import { posix } from "node:path";
import { LexError } from "../../../core/errors.ts";
import type { Job } from "../../../core/job.ts";
import { withoutSpace, wordsOf } from "../../../text/spans.ts";
import { measureCoverage, type TestCoverage } from "../../../verify/coverage/coverage.ts";
import { failingAmong } from "../../../verify/coverage/failing.ts";
import { framesOf } from "../../../verify/output/frames.ts";
import { failingTests } from "../../../verify/output/report.ts";
import type { Rig } from "../../../verify/rig.ts";
import type { Frame } from "../../../verify/runners/runner.ts";
import { textsAtHead } from "../../../verify/since_head.ts";
import { belongsToTests } from "../../../verify/tests/test_paths.ts";
import type { Trial } from "../../../verify/trial.ts";
import type { Codebase } from "./codebase.ts";
import type { CodePlace } from "./places.ts";
import { ochiai, rank, type Signs, type Suspect } from "./score.ts";

/** Parsing takes about a second for each hundred files, so a bigger project is searched only near its failures. */
const MAX_FILES = 1500;
/** A value runs no code, so it takes a share of the coverage of the functions that use it. */
const VALUE_SHARE = 0.5;

function nearest(paths: string[], frames: readonly Frame[]): string[] {
  const folders = new Set(
    frames.flatMap(({ path }) => path.split("/").map((_, depth, names) => names.slice(0, depth).join("/"))),
  );
  const depth = (folder: string): number =>
    folder === "." ? 0 : folders.has(folder) ? folder.length : depth(posix.dirname(folder));
  return paths.map((path) => ({ path, depth: depth(posix.dirname(path)) })).sort((a, b) => b.depth - a.depth)
    .slice(0, MAX_FILES).map(({ path }) => path);
}

/** The signs against each place, as they are gathered. */
class Evidence {
  readonly signs = new Map<CodePlace, Signs>();

  constructor(private readonly code: Codebase) {}

  #against(place: CodePlace): Signs {
    return this.signs.getOrInsertComputed(
      place,
      () => ({ coverage: [], ranBy: new Set(), traceback: 0, named: 0, changed: false }),
    );
  }

  /** Each traceback starts at its error. */
  async addTracebacks(tracebacks: readonly Frame[][]): Promise<void> {
    for (const frames of tracebacks) {
      const places = new Set<CodePlace>();
      for (const { path, line } of frames.filter(({ path }) => this.code.maySuspect(path))) {
        const place = await (await this.code.placesIn(path))?.atLine(line);
        if (place) places.add(place);
      }
      [...places].forEach((place, depth) =>
        this.#against(place).traceback += 1 / (depth + 1) / tracebacks.length
      );
    }
  }

  async addCoverage(tests: readonly TestCoverage[], failing: ReadonlySet<TestCoverage>): Promise<void> {
    for (const point of new Set([...failing].flatMap(({ points }) => [...points]))) {
      const place = await (await this.code.placesIn(point.path))?.at(point.at);
      if (!place) continue;
      const runs = tests.filter(({ points }) => points.has(point));
      const failingRuns = runs.filter((test) => failing.has(test));
      const { coverage, ranBy } = this.#against(place);
      coverage.push(ochiai(failingRuns.length, runs.length, failing.size));
      for (const { name } of failingRuns) ranBy.add(name);
    }
  }

  /** The values that the suspects use. */
  async addValues(paths: readonly string[]): Promise<void> {
    const users = [...this.signs].map(([{ code }, signs]) => ({ words: wordsOf(code), signs }));
    for (const place of (await this.#definitionsIn(paths)).filter(({ isValue }) => isValue)) {
      const using = users.filter(({ words }) => words.has(nameOf(place)));
      if (using.length === 0) continue;
      const best = using.reduce((most, { signs }) => Math.max(most, ...signs.coverage), 0);
      this.#against(place).coverage.push(best * VALUE_SHARE);
    }
  }

  /** With `paths`, what is named there becomes a suspect by that alone. */
  async addNames(texts: readonly string[], paths: readonly string[]): Promise<void> {
    const said = texts.map((text) => wordsOf(`${text} ${text.replace(/\b[Tt]est_?/g, "")}`));
    for (const place of new Set([...this.signs.keys(), ...await this.#definitionsIn(paths)])) {
      const count = said.filter((words) => words.has(nameOf(place))).length;
      if (count > 0) this.#against(place).named = count / said.length;
    }
  }

  /** With `paths`, what has changed there becomes a suspect by that alone. */
  async addChanges(job: Job, paths: readonly string[]): Promise<void> {
    const wanted = new Set([...this.signs.keys().map(({ path }) => path), ...paths]);
    // Without git or a commit there is nothing to compare with.
    const atHead = await textsAtHead(job, (path) => wanted.has(path)).catch((error) => {
      if (!(error instanceof LexError) || error.status !== "invalid") throw error;
      return new Map<string, string | null>();
    });
    const old = new Map(atHead.entries().map(([path, text]) => [path, withoutSpace(text ?? "")]));
    for (
      const place of [
        ...this.signs.keys(),
        ...await this.#definitionsIn(paths.filter((path) => old.has(path))),
      ]
    ) {
      if (old.get(place.path)?.includes(withoutSpace(place.code)) === false) {
        this.#against(place).changed = true;
      }
    }
  }

  async #definitionsIn(paths: readonly string[]): Promise<CodePlace[]> {
    const files = await Array.fromAsync(paths, (path) => this.code.placesIn(path));
    return files.flatMap((file) => file?.definitions ?? []);
  }
}

const nameOf = ({ symbol = "" }: CodePlace): string => symbol.slice(symbol.lastIndexOf(".") + 1);

export interface Located {
  /** The likeliest first. */
  suspects: Suspect[];
  hasCoverage: boolean;
}

/** The places that may be at fault for a failing trial. */
export async function locate(job: Job, rig: Rig, code: Codebase, trial: Trial): Promise<Located> {
  const failures = framesOf(trial.text);
  const tracebacks = failures.map(({ frames }) =>
    frames.flatMap((frame) => code.resolve(frame, rig.checks.cwd))
  );
  const paths = nearest(code.paths, tracebacks.flat());
  const files = (await Array.fromAsync(paths, (path) => code.read(path))).filter((file) =>
    file !== undefined
  );
  const tests = await measureCoverage(rig, trial.command, code.syntax, files);
  const failing = failingAmong(tests, failingTests(trial).map(({ name }) => name), tracebacks.flat());

  const evidence = new Evidence(code);
  await evidence.addCoverage(tests, failing);
  const hasCoverage = evidence.signs.size > 0;
  await evidence.addTracebacks(tracebacks.filter((frames) => frames.length > 0));
  const sources = paths.filter((path) => !belongsToTests(path) && code.maySuspect(path));
  // Code that no failing test ran is cleared.
  const uncleared = hasCoverage ? [] : sources;
  await evidence.addNames(failures.map(({ text }) => text), uncleared);
  await evidence.addValues(sources);
  await evidence.addChanges(job, uncleared);
  return { suspects: rank(evidence.signs, (path) => code.mayChange(path)), hasCoverage };
}
