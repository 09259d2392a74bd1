import { Buffer } from "node:buffer";
import { posix } from "node:path";
import { applyPatch, parsePatch } from "diff";
import type { Candidate } from "../../candidate/candidate.ts";
import { openCandidate } from "../../candidate/open.ts";
import { invalid, LexError } from "../../core/errors.ts";
import type { Job } from "../../core/job.ts";
import type { ProcessResult } from "../../core/process.ts";
import { stripAnsi } from "../../core/text.ts";
import type { Checks } from "../../packet/packet.ts";
import { decodeSource } from "../../text/encoding.ts";
import { type FileChange, fingerprint } from "../../workspace/change.ts";
import { PathGuard } from "../../workspace/guard.ts";
import { Snapshot } from "../../workspace/snapshot.ts";
import { absentPrograms } from "../obstacles/absent_programs.ts";
import { blameSandbox } from "../obstacles/blame_sandbox.ts";
import { cannotStart } from "../obstacles/cannot_start.ts";
import { ranCount, readReport } from "../output/report.ts";
import { lineToRun } from "../rig.ts";
import { anyRunner, testSummaries } from "../runners/registry.ts";
import { type Step, stepsOf } from "../tests/reach.ts";
import { isSource } from "../tests/test_paths.ts";
import { describeFailure, type Trial } from "../trial.ts";
import type { ToolFinding } from "./finding.ts";
import { echoedSteps, fixerCalls } from "./fixers.ts";
import { Locator } from "./locate.ts";
import { LINTERS, readFindings } from "./read.ts";

const MAX_FINDINGS = 10_000;
const MAX_OUTPUT_BYTES = 32 * 1024 * 1024;
const STACK_FRAME = /^\s*(?:File ".*", line \d+|at .*:\d+:\d+\)?$)|^panic: | panicked at /m;

/** What the command said of one version of the repository. */
export interface Inspection {
  passed: boolean;
  /** Those that make it fail: its errors, or else its warnings. */
  findings: ToolFinding[];
  /** The warnings beside its errors. */
  warnings: ToolFinding[];
  /** How it failed, when there is no finding to tell. */
  failure?: string;
  /** It failed in a test, or in running the project's code. */
  failsTests: boolean;
  ranTests: boolean;
}

/** What the tools' own fixers made of some files. */
export interface Fixed {
  fixer: string;
  texts: Map<string, string>;
  /** The findings that they say are left. Not every tool says. */
  left: ToolFinding[];
}

/** Runs the command that is to pass, and its tools' fixers, on one version of the repository after another. */
export class Inspector implements AsyncDisposable {
  #last: { key: string; inspection: Inspection } | undefined;
  /** The first lines of its latest output with findings. */
  #opening = "";
  readonly #locator: Locator;

  private constructor(
    private readonly job: Job,
    private readonly candidate: Candidate,
    private readonly files: Snapshot,
    private readonly command: string,
    private readonly checks: Checks,
    private readonly steps: readonly Step[],
  ) {
    this.#locator = new Locator(files, [...steps.map(({ cwd }) => cwd).reverse(), checks.cwd]);
  }

  static async open(job: Job, command: string, checks: Checks): Promise<Inspector> {
    const files = new Snapshot(await PathGuard.open(job.root), []);
    const steps = await stepsOf(files, command, checks.cwd);
    const candidate = await openCandidate(job);
    if (candidate.sandbox !== "none" || job.config.settings.sandbox === "off") {
      return new Inspector(job, candidate, files, command, checks, steps);
    }
    await candidate[Symbol.asyncDispose]();
    throw new LexError(
      "needs_review",
      "No OS sandbox works here, so the command was not run",
      "Run `lex doctor`, or add --no-sandbox to run it unconfined, on a copy.",
    );
  }

  /** One program may fail the command before the next is started. */
  get hasStages(): boolean {
    return this.steps.length > 1;
  }

  /** Any finding then comes from building the tests. */
  get onlyTests(): boolean {
    const lines = this.steps.map(({ words }) => words.join(" "));
    return lines.some((line) => anyRunner("command", line)) &&
      !lines.some((line) => anyRunner("checker", line));
  }

  /** The repository as it is. Throws when there is no work to be found in what the command says. */
  async first(): Promise<Inspection> {
    const { job, command } = this;
    job.emit({ type: "testing", stage: "before", command });
    const { inspection, trial } = await this.#inspect([]);
    if (inspection.findings.length > MAX_FINDINGS || trial?.partial) {
      throw invalid(
        `The command reports more than ${MAX_FINDINGS.toLocaleString("en")} findings`,
        "Give it fewer rules or folders, and run lex once for each part.",
      );
    }
    if (!trial) {
      await this.#refuseRewriting(inspection);
      return inspection;
    }
    if (trial.timedOut) throw invalid(inspection.failure!, "If it is only slow, raise --test-timeout.");
    const blames = await blameSandbox(job, this.candidate, {
      output: trial.text,
      tests: command,
      targets: "",
      failingCode: "",
    });
    const blame = blames.find(({ plain }) => plain);
    if (blame) throw invalid(blame.cause, blame.fix);
    const words = this.steps.flatMap((step) => [...step.words, step.cwd]);
    const obstacle = cannotStart(trial, {
      words,
      targets: [],
      missing: [],
      absent: await absentPrograms(job, this.steps),
    });
    if (obstacle) throw obstacle;
    if (inspection.failsTests) return inspection;
    throw invalid(
      `The output names no place to mend. ${inspection.failure}`,
      "Have the tool print `path:line: message` or SARIF, or name the files yourself with `lex exec`.",
    );
  }

  /** A command that mends the copy reports lines that the repository does not have, or passes with nothing to apply. */
  async #refuseRewriting({ passed, findings }: Inspection): Promise<void> {
    if (passed && (this.hasStages || (await fixerCalls(this.files, this.steps, false)).length === 0)) return;
    const reported = new Set(findings.map(({ path }) => path));
    const changes = await this.candidate.diff((path) => passed ? isSource(path) : reported.has(path));
    const rewritten = changes.find(({ before }) => before);
    if (!rewritten) return;
    throw invalid(
      `The command itself changes ${rewritten.path}, so what it reports is not about your files`,
      "Give a command that only checks: leave out --fix or --write, or add --no-fix where ruff has `fix = true`. lex runs the fixer for you.",
    );
  }

  async inspect(changes: readonly FileChange[]): Promise<Inspection> {
    return this.#last?.key === keyOf(changes)
      ? this.#last.inspection
      : (await this.#inspect(changes)).inspection;
  }

  /** Runs the fixers of these tools, and gives the new texts of those `paths` that they change. */
  async fix(
    changes: readonly FileChange[],
    { tools, paths, unsafe }: { tools: string[]; paths: string[]; unsafe: boolean },
  ): Promise<Fixed | undefined> {
    const { candidate, files } = this;
    const named = await fixerCalls(files, this.steps, unsafe);
    const cwd = this.steps.at(-1)?.cwd ?? this.checks.cwd;
    const calls =
      (named.length > 0
        ? named
        : await fixerCalls(files, await echoedSteps(files, this.#opening, cwd), unsafe))
        .filter(({ linter }) => tools.includes(linter.name) || tools.includes(""));
    if (calls.length === 0) return undefined;
    await candidate.reset(changes);
    const wanted = new Set(paths);
    const texts = new Map<string, string>();
    const left: ToolFinding[][] = [];
    for (const { linter, command, cwd } of calls) {
      const { stdout, output, timedOut } = await this.#run(command, cwd);
      // It may have been stopped in the middle of a file.
      if (timedOut) return undefined;
      left.push(await this.#findingsIn(output));
      for (const patch of linter.printsPatch ? parsePatch(stdout) : []) {
        const path = posix.join(cwd, patch.newFileName?.replace(/^b\//, "") ?? "");
        const bytes = wanted.has(path) && await candidate.read(path);
        const text = bytes && applyPatch(decodeSource(bytes, path), patch);
        if (text) texts.set(path, text);
      }
    }
    for (const { path, after } of await candidate.diff((path) => wanted.has(path) && !texts.has(path))) {
      if (after) texts.set(path, decodeSource(after, path));
    }
    return { fixer: calls[0]!.linter.name, texts, left: left.flat() };
  }

  /** There is a trial only for a failure with no findings: reading a long list of them that way is slow. */
  async #inspect(changes: readonly FileChange[]): Promise<{ inspection: Inspection; trial?: Trial }> {
    const { command, checks } = this;
    await this.candidate.reset(changes);
    const { code, timedOut, output, seconds } = await this.#run(lineToRun(command), checks.cwd);
    const passed = code === 0 && !timedOut;
    const isWhole = !timedOut && Buffer.byteLength(output) < MAX_OUTPUT_BYTES;
    const all = passed || !isWhole ? [] : await this.#findingsIn(output);
    const errors = all.filter(({ isWarning }) => !isWarning);
    const tallies = testSummaries(stripAnsi(output));
    // Warnings are not what fails a command whose tests fail.
    const findings = errors.length > 0 || tallies.some(({ failed }) => failed > 0) ? errors : all;
    const trial: Trial | undefined = passed || findings.length > 0
      ? undefined
      : { kind: "test", command, code, timedOut, seconds, ...readReport(output, this.job.root) };
    if (findings.length > 0) this.#opening = openingOf(output);
    const inspection = {
      passed,
      findings,
      warnings: findings === errors ? all.filter(({ isWarning }) => isWarning) : [],
      failure: trial && describeFailure(trial, checks.timeoutSeconds),
      failsTests: !!trial && (tallies.length > 0 || STACK_FRAME.test(trial.text)),
      ranTests: tallies.some((tally) => ranCount(tally) > 0),
    };
    this.#last = { key: keyOf(changes), inspection };
    return { inspection, trial };
  }

  async #findingsIn(output: string): Promise<ToolFinding[]> {
    const calls = [...this.steps.map(({ words }) => words.join(" ")), openingOf(output)].join("\n");
    const strict = LINTERS.filter(({ strict }) => strict?.test(calls)).map(({ name }) => name);
    return (await this.#locator.locate(readFindings(output, this.job.root), output))
      .map((finding) => strict.includes(finding.tool) ? { ...finding, isWarning: false } : finding);
  }

  #run(command: string, cwd: string): Promise<ProcessResult> {
    const timeoutMs = this.checks.timeoutSeconds * 1000;
    return this.candidate.run(command, { cwd, timeoutMs, maxOutputBytes: MAX_OUTPUT_BYTES });
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.candidate[Symbol.asyncDispose]();
  }
}

/** Where a build tool echoes its commands. */
const openingOf = (output: string): string => output.split("\n", 20).join("\n");

const keyOf = (changes: readonly FileChange[]): string =>
  changes.map(({ path, after }) => `${path} ${fingerprint(after)}`).sort().join("\n");
