import type { Candidate } from "../candidate/candidate.ts";
import type { Job } from "../core/job.ts";
import { scopeOf } from "../syntax/scope.ts";
import { type Checks, pathsOf, type Target } from "../packet/packet.ts";
import { combine, type FileChange, fingerprint } from "../workspace/change.ts";
import type { TestFiles } from "./tests/find_tests.ts";
import { narrowFormat } from "./narrow_format.ts";
import type { Snapshot } from "../workspace/snapshot.ts";
import { REACH } from "./tests/reach.ts";
import { rewrittenFiles } from "./doubts/tampering.ts";
import { type Check, checksOf, failed, runCheck, type Stage, succeeded, type Trial } from "./trial.ts";

export interface Round {
  trials: Trial[];
  /** Tests, configuration and changed files that the commands rewrote. Looked for only where it can matter. */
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
  constructor(
    private readonly job: Job,
    readonly candidate: Candidate,
    readonly files: Snapshot,
    readonly checks: Checks,
    readonly testFiles: TestFiles,
  ) {}

  /** Runs `test`, then `holdout`. After a change it stops at the first failure. */
  async test(changes: readonly FileChange[], stage: Stage): Promise<Round> {
    const since = new Date();
    await this.#lay(changes, []);
    const trials = await this.#run(checksOf(this.checks, "test", "holdout"), stage);
    if (stage === "broken" || (stage === "change" && trials.some(failed))) return { trials, rewritten: [] };
    const { reach, holdout } = this.testFiles;
    const named = [...holdout, ...[...reach.keys()].filter((path) => reach.get(path) === REACH.byPath)];
    return { trials, rewritten: await rewrittenFiles(this.candidate, this.files, { changes, named, since }) };
  }

  /**
   * The trials whose output the model may see. A shown command may run a holdout file too, and the model's code
   * may print one, so after a failure the shown commands run again without those files.
   */
  async shownPart(trials: readonly Trial[], changes: readonly FileChange[], stage: Stage): Promise<Trial[]> {
    const shown = trials.filter(({ kind }) => kind === "test");
    if (this.testFiles.removable.length === 0) return shown;
    if (!shown.some(failed)) return [];
    await this.#lay(changes, this.testFiles.removable);
    return await this.#run(checksOf(this.checks, "test"), stage);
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
        const after = narrowFormat({ raw: before, formatted: originals.get(path) ?? before }, {
          raw,
          formatted,
        });
        narrow.push({ ...change, after });
      } else narrow.push(whole.at(-1)!);
    }
    // Where the formatter takes back all that the model did, the model's own text is what there is to judge.
    const real = (all: FileChange[]): FileChange[] => {
      const kept = all.filter(({ before, after, mode }) =>
        mode !== undefined || fingerprint(before) !== fingerprint(after)
      );
      return kept.length > 0 ? kept : [...changes];
    };
    return { trials, whole: real(whole), narrow: real(narrow) };
  }

  /** The packet's files after `format`. Whatever else it touched goes with the next reset. */
  async formatted(
    changes: readonly FileChange[],
    targets: readonly Target[],
    stage: Stage,
  ): Promise<{ trials: Trial[]; texts: Map<string, Uint8Array | null> }> {
    await this.#lay(changes, []);
    const trials: Trial[] = [];
    for (const check of checksOf(this.checks, "format")) {
      trials.push(await runCheck(this.job, this.candidate, this.checks, check, stage));
    }
    const texts = new Map<string, Uint8Array | null>();
    for (const path of pathsOf([...changes, ...targets])) {
      const text = await this.candidate.read(path);
      // A formatter that was stopped, or that failed after it emptied the file, has left nothing to keep.
      const spoiled = trials.some((trial) => trial.timedOut || (!succeeded(trial) && text?.length === 0));
      texts.set(path, spoiled ? null : text);
    }
    return { trials, texts };
  }

  async #lay(changes: readonly FileChange[], removed: readonly string[]): Promise<void> {
    await this.candidate.reset(combine(this.files.fixtures, changes));
    for (const path of removed) await this.candidate.write(path, null);
  }

  async #run(checks: readonly Check[], stage: Stage): Promise<Trial[]> {
    const trials: Trial[] = [];
    for (const check of checks) {
      trials.push(await runCheck(this.job, this.candidate, this.checks, check, stage));
      if (stage !== "before" && failed(trials.at(-1)!)) break;
    }
    return trials;
  }
}
