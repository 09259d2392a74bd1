import type { Candidate } from "../../candidate/candidate.ts";
import { invalid } from "../../core/errors.ts";
import type { Job } from "../../core/job.ts";
import { patchText } from "../../text/patch.ts";
import { type FileChange, fingerprint, isChange } from "../../workspace/change.ts";
import type { PathGuard } from "../../workspace/guard.ts";
import { readFile } from "../../workspace/read.ts";
import { grantedReads, Snapshot } from "../../workspace/snapshot.ts";
import type { Workplace } from "./workplace.ts";
import { refusedNote, sortByLimits, type WriteLimits } from "../tools/files.ts";
import type { Call, ToolResult } from "../tools/tool.ts";
import { LazyCandidate } from "./lazy_candidate.ts";

/** The workplace of `lex agent`: everything happens in a candidate, and what comes of it is a proposal. */
export class CandidateWorkplace implements Workplace {
  readonly inPlace = false;
  /** What commands changed beyond the limits. It is no part of the proposal. */
  readonly refused = new Set<string>();
  readonly #candidate: LazyCandidate;
  /** Each file as the task first saw it. A candidate shows the user's edits live, and those must count as drift. */
  readonly #firstSeen = new Map<string, Uint8Array | null>();
  readonly #changes = new Map<string, FileChange>();

  constructor(
    private readonly job: Job,
    private readonly guard: PathGuard,
    private readonly limits: WriteLimits,
  ) {
    this.#candidate = new LazyCandidate(job, guard);
  }

  candidate(): Promise<Candidate> {
    return this.#candidate.open();
  }

  async read(path: string): Promise<Uint8Array | null> {
    const { opened } = this.#candidate;
    const onDisk = await readFile(this.guard.root, path);
    if (!this.#firstSeen.has(path)) this.#firstSeen.set(path, onDisk);
    return opened ? await opened.read(path) : onDisk;
  }

  changes(): Promise<FileChange[]> {
    return Promise.resolve([...this.#changes.values()].filter(isChange));
  }

  async write(_call: Call, changes: FileChange[]): Promise<void> {
    const candidate = await this.candidate();
    for (const change of changes) {
      await candidate.write(change.path, change.after, change.mode);
      this.#note({ ...change, mode: change.mode ?? this.#changes.get(change.path)?.mode });
    }
  }

  async makeFolder(_call: Call, path: string): Promise<void> {
    if (await this.read(path).catch(() => null)) throw invalid(`${path} is a file`, "Choose another name.");
    const candidate = await this.candidate();
    for (const content of [new Uint8Array(), null]) await candidate.write(`${path}/.lex-folder`, content);
  }

  async settle(): Promise<Omit<ToolResult, "ok">> {
    const { opened } = this.#candidate;
    if (!opened) return { output: "" };
    const disk = new Snapshot(this.guard, [], grantedReads(this.job));
    const { kept, refused } = await sortByLimits(this.limits, disk, await opened.diff());
    // The diff lacks a file that is back as it was.
    const listed = new Set(kept.map(({ path }) => path));
    for (const { path, before } of this.#changes.values()) {
      if (!listed.has(path)) kept.push({ path, before, after: before });
    }
    const news = kept.map((change) => {
      const earlier = this.#changes.get(change.path);
      this.#note(change);
      return { ...change, before: earlier ? earlier.after : change.before };
    }).filter(({ before, after }) => fingerprint(before) !== fingerprint(after));
    const unheard = refused.filter((path) => !this.refused.has(path));
    for (const path of unheard) this.refused.add(path);
    return {
      output: refusedNote(unheard),
      diff: patchText(news) || undefined,
    };
  }

  changeGit(): Promise<ToolResult> {
    throw invalid(
      "Here git only reads, as in status, diff and log",
      "Edit the files, and leave git to the user.",
    );
  }

  #note(change: FileChange): void {
    if (!this.#firstSeen.has(change.path)) this.#firstSeen.set(change.path, change.before);
    this.#changes.set(change.path, { ...change, before: this.#firstSeen.get(change.path) ?? null });
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#candidate[Symbol.asyncDispose]();
  }
}
