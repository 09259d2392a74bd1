import type { Candidate } from "../candidate/candidate.ts";
import type { Job } from "../core/job.ts";
import { scopeOf } from "../syntax/scope.ts";
import { type Checks, pathsOf, type Target } from "../packet/packet.ts";
import { combine, type FileChange, fingerprint, isChange } from "../workspace/change.ts";
import type { TestFiles } from "./tests/find_tests.ts";
import { narrowFormat } from "./narrow_format.ts";
import type { Snapshot } from "../workspace/snapshot.ts";
import { REACH } from "./tests/reach.ts";
import { rewrittenFiles } from "./doubts/tampering.ts";
import { hidesFailure } from "./output/hidden_failure.ts";
import { ranWhole, timeLimit } from "./time_limit.ts";
import { failed, succeeded, type Trial } from "./trial.ts";
import { readReport } from "./output/report.ts";
import { pastFailures, prepared } from "./runners/registry.ts";

/** Whether the command with this place in `test` and `holdout` ends a round. */
export type Stop = (trial: Trial, index: number) => boolean;

type Stage = "before" | "change" | "broken";

/** Checks read all of it. Past this, they read both ends. */
const MAX_OUTPUT_BYTES = 16 * 1024 * 1024;

/** A command of several lines stops at the first that fails, as a step does in CI. */
export const lineToRun = (command: string): string =>
  (command.includes("\n") && Deno.build.os !== "windows" ? "set -e; " : "") + prepared(command);

export interface Round {
  trials: Trial[];
  /** Tests, configuration, snapshots and changed files that the commands wrote. Looked for only where it can matter. */
  rewritten: string[];
}

export interface Formatting {
  trials: Trial[];
  /** With all that the formatter did to the packet's files. */
  whole: FileChange[];
  /** The same, but a file of which only parts are listed keeps its other lines as they were. */
  narrow: FileChange[];
}

/** Runs a packet's commands on one version of the repository after another, each from a clean candidate. */
export class Rig {
  /** The trials of the latest round before a change, or on one. */
  latest: Trial[] = [];
  /** By command: its slowest run that shows how long it takes. */
  readonly #longest = new Map<string, number>();

  constructor(
    private readonly job: Job,
    readonly candidate: Candidate,
    readonly files: Snapshot,
    readonly checks: Checks,
    readonly testFiles: TestFiles,
  ) {}

  /** Runs `test`, then `holdout`. After a change it stops at the first failure. */
  async test(changes: readonly FileChange[], stage: Stage, stops: Stop = failed): Promise<Round> {
    const since = new Date();
    await this.lay(changes);
    const trials = await this.#runAll(["test", "holdout"], stage, stops);
    if (stage !== "broken") this.latest = trials;
    if (stage === "broken" || (stage === "change" && trials.some(stops))) return { trials, rewritten: [] };
    const { reach, holdout } = this.testFiles;
    const named = [...holdout, ...[...reach.keys()].filter((path) => reach.get(path) === REACH.byPath)];
    return { trials, rewritten: await rewrittenFiles(this.candidate, this.files, { changes, named, since }) };
  }

  /**
   * The trials whose output the model may see. A shown command may run a holdout file too, and the model's code
   * may print one, so after a failure the shown commands run again without those files.
   */
  async shownPart(
    trials: readonly Trial[],
    changes: readonly FileChange[],
    stage: Stage,
    stops: Stop = failed,
  ): Promise<Trial[]> {
    const shown = trials.filter(({ kind }) => kind === "test");
    if (this.testFiles.removable.length === 0) return shown;
    if (!shown.some(stops)) return [];
    await this.lay(changes, this.testFiles.removable);
    return await this.#runAll(["test"], stage, stops);
  }

  /** Runs other commands on a clean candidate, to the first that fails, and tells the user nothing of it. */
  async trial(changes: readonly FileChange[], checks: Partial<Checks> = {}): Promise<Trial[]> {
    const quiet = { ...this.job, emit: () => {} };
    const given = { ...this.checks, ...checks.test && { holdout: [] }, ...checks };
    const rig = new Rig(quiet, this.candidate, this.files, given, this.testFiles);
    return (await rig.test(changes, "broken")).trials;
  }

  async format(changes: readonly FileChange[], targets: readonly Target[]): Promise<Formatting> {
    if (this.checks.format.length === 0) return { trials: [], whole: [...changes], narrow: [...changes] };
    const { trials, texts } = await this.formatted(changes, targets, "change");
    const whole: FileChange[] = [];
    const narrow: FileChange[] = [];
    let originals: Map<string, Uint8Array | null> | undefined;
    for (const [path, formatted] of texts) {
      const original = await this.files.bytes(path);
      const change = changes.find((each) => each.path === path) ??
        { path, before: original, after: original };
      const { before, after: raw } = change;
      whole.push({ ...change, after: raw && (formatted ?? raw) });
      const partial = !scopeOf(targets.filter((target) => target.path === path)).whole;
      if (partial && before && raw && formatted && fingerprint(raw) !== fingerprint(formatted)) {
        originals ??= (await this.formatted([], targets, "before")).texts;
        const untouched = { raw: before, formatted: originals.get(path) ?? before };
        narrow.push({ ...change, after: narrowFormat(untouched, { raw, formatted }) });
      } else narrow.push(whole.at(-1)!);
    }
    // Where the formatter takes back all that the model did, the model's own text is what there is to judge.
    const real = (all: FileChange[]): FileChange[] =>
      all.some(isChange) ? all.filter(isChange) : [...changes];
    return { trials, whole: real(whole), narrow: real(narrow) };
  }

  /** The packet's files after `format`. Whatever else it touched goes with the next reset. */
  async formatted(
    changes: readonly FileChange[],
    targets: readonly Target[],
    stage: Stage,
  ): Promise<{ trials: Trial[]; texts: Map<string, Uint8Array | null> }> {
    await this.lay(changes);
    const trials = await this.#runAll(["format"], stage);
    const texts = new Map<string, Uint8Array | null>();
    for (const path of pathsOf([...changes, ...targets])) {
      const text = await this.candidate.read(path);
      // A formatter that was stopped, or that failed after it emptied the file, has left nothing to keep.
      const spoiled = trials.some((trial) => trial.timedOut || (!succeeded(trial) && text?.length === 0));
      texts.set(path, spoiled ? null : text);
    }
    return { trials, texts };
  }

  /** The commands and the test files that they may run, as they stand before a change. */
  async testsText(): Promise<string> {
    const paths = [...this.testFiles.reach.keys(), ...this.testFiles.holdout];
    const texts = await Array.fromAsync(paths, (path) => this.files.text(path));
    return [...this.checks.test, ...this.checks.holdout, ...texts].join("\n");
  }

  async lay(changes: readonly FileChange[], removed: readonly string[] = []): Promise<void> {
    await this.candidate.reset(combine(this.files.fixtures, changes));
    for (const path of removed) await this.candidate.write(path, null);
  }

  async #runAll(kinds: Trial["kind"][], stage: Stage, stops: Stop = () => false): Promise<Trial[]> {
    const trials: Trial[] = [];
    for (const kind of kinds) {
      for (const command of this.checks[kind]) {
        trials.push(await this.run(command, kind, stage));
        if (stage !== "before" && stops(trials.at(-1)!, trials.length - 1)) return trials;
      }
    }
    return trials;
  }

  async run(command: string, kind: Trial["kind"], stage: Stage, cwd = this.checks.cwd): Promise<Trial> {
    const { job, checks } = this;
    job.emit({ type: "testing", stage: kind === "test" || stage !== "change" ? stage : kind, command });
    const limitSeconds = timeLimit(checks, this.#longest.get(command));
    const line = lineToRun(checks.accept === "no_new_failures" ? pastFailures(command) : command);
    const { code, timedOut, output, seconds } = await this.candidate.run(line, {
      cwd,
      timeoutMs: limitSeconds * 1000,
      signal: job.signal,
      maxOutputBytes: MAX_OUTPUT_BYTES,
    });
    job.signal.throwIfAborted();
    const trial: Trial = {
      command,
      kind,
      code,
      timedOut,
      seconds,
      limitSeconds,
      ...readReport(output, job.root),
    };
    if (code === 0 && kind !== "format" && hidesFailure(trial)) {
      Object.assign(trial, { code: 1, lostCode: true });
    }
    if (stage !== "broken" && ranWhole(trial)) {
      this.#longest.set(command, Math.max(seconds, this.#longest.get(command) ?? 0));
    }
    return trial;
  }
}
