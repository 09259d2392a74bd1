import type { Candidate } from "../../candidate/candidate.ts";
import { explain, toLexError } from "../../core/errors.ts";
import type { Job } from "../../core/job.ts";
import { clip } from "../../core/text.ts";
import { type FileChange, fingerprint } from "../../workspace/change.ts";
import type { PathGuard } from "../../workspace/guard.ts";
import { readFile } from "../../workspace/read.ts";
import { parseGitCommands, runRealGit } from "../commands/real_git.ts";
import type { Site } from "../commands/site.ts";
import type { Permit } from "../tools/approval.ts";
import { isChange, patchText, sortByLimits } from "../tools/files.ts";
import type { Call, ToolResult } from "../tools/tool.ts";
import { LazyCandidate } from "./lazy_candidate.ts";
import type { TurnEdits } from "./turn_edits.ts";

/**
 * The site of a conversation: edits go to the user's files, each after approval. Commands still run in a
 * candidate, and what they write is offered as one more edit.
 */
export class WorkingTreeSite implements Site {
  readonly inPlace = true;
  readonly #candidate: LazyCandidate;
  /** Files of which the candidate has its own copy, each as it was when the latest command began. */
  readonly #copies = new Map<string, Uint8Array | null>();

  constructor(
    private readonly job: Job,
    private readonly guard: PathGuard,
    private readonly permit: Permit,
    private readonly edits: TurnEdits,
  ) {
    this.#candidate = new LazyCandidate(job, guard);
  }

  async candidate(): Promise<Candidate> {
    const candidate = await this.#candidate.open();
    for (const path of this.#copies.keys()) {
      const current = await this.read(path).catch(() => null);
      this.#copies.set(path, current);
      if (fingerprint(current) !== fingerprint(await candidate.read(path))) {
        await candidate.write(path, current);
      }
    }
    return candidate;
  }

  read(path: string): Promise<Uint8Array | null> {
    return readFile(this.job.root, path);
  }

  changes(): Promise<FileChange[]> {
    return Promise.resolve(this.edits.changes);
  }

  async write(call: Call, changes: FileChange[]): Promise<void> {
    if (this.#candidate.opened) changes.forEach(({ path, before }) => this.#copies.set(path, before));
    await this.permit(call, "write", patchText(changes));
    await this.edits.write(changes);
  }

  makeFolder(call: Call): Promise<void> {
    return this.permit(call, "write");
  }

  async settle(call: Call): Promise<Omit<ToolResult, "ok">> {
    const candidate = this.#candidate.opened!;
    const written = (await candidate.diff()).filter(({ path }) => !this.#copies.has(path));
    for (const [path, before] of this.#copies) {
      written.push({ path, before, after: await candidate.read(path) });
    }
    const { kept } = await sortByLimits({}, this.guard, written.filter(isChange));
    if (kept.length === 0) return { output: "" };
    const paths = clip(kept.map(({ path }) => path).join(", "), 200);
    try {
      // Leave to run commands is not leave to change files.
      await this.write({ id: call.id, tool: "write_file", arguments: { path: paths } }, kept);
      return { output: `[It changed ${paths}.]`, diff: patchText(kept) };
    } catch (error) {
      return { output: `[Its changes to ${paths} were not kept. ${explain(toLexError(error))}]` };
    }
  }

  async changeGit(call: Call, command: string): Promise<ToolResult> {
    const commands = parseGitCommands(command);
    await this.permit(call, "git");
    const result = await runRealGit(this.job, commands);
    await this.#candidate.opened?.reset([]);
    this.#copies.clear();
    return result;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#candidate[Symbol.asyncDispose]();
  }
}
