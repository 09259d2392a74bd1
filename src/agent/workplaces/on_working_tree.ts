import { join } from "node:path";
import type { Candidate } from "../../candidate/candidate.ts";
import { explain, toLexError } from "../../core/errors.ts";
import { ifExists } from "../../core/files.ts";
import type { Job } from "../../core/job.ts";
import { clip } from "../../core/text.ts";
import { patchText } from "../../text/patch.ts";
import { type FileChange, fingerprint, isChange, isExecutable } from "../../workspace/change.ts";
import type { PathGuard } from "../../workspace/guard.ts";
import { readFile } from "../../workspace/read.ts";
import { grantedReads, Snapshot } from "../../workspace/snapshot.ts";
import { parseGitCommands, runRealGit } from "../shell/real_git.ts";
import type { Workplace } from "./workplace.ts";
import type { Permit } from "../tools/approval.ts";
import { refusedNote, sortByLimits } from "../tools/files.ts";
import type { Call, ToolResult } from "../tools/tool.ts";
import { LazyCandidate } from "./lazy_candidate.ts";
import type { TurnEdits } from "../../run/apply/turn_edits.ts";

/**
 * The workplace of a conversation: edits go to the user's files, each after approval. Commands still run in a
 * candidate, and what they write is offered as one more edit.
 */
export class WorkingTreeWorkplace implements Workplace {
  readonly inPlace = true;
  readonly #candidate: LazyCandidate;
  /** Files of which the candidate has its own copy, each as it was when the latest command began. */
  readonly #copies = new Map<string, Uint8Array | null>();
  readonly #given = new Set<string>();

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
      // An overlay shows the new text by itself, but notices a change of mode only in a file that it was given.
      if (!this.#given.has(path) || fingerprint(current) !== fingerprint(await candidate.read(path))) {
        this.#given.add(path);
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
    const candidate = this.#candidate.opened;
    if (!candidate) return { output: "" };
    const diff = await candidate.diff();
    const written = diff.filter(({ path }) => !this.#copies.has(path));
    for (const [path, before] of this.#copies) {
      const mode = await this.#modeIfNew(path, diff.find((change) => change.path === path)?.mode);
      written.push({ path, before, after: await candidate.read(path), mode });
    }
    const disk = new Snapshot(this.guard, [], grantedReads(this.job));
    const { kept, refused } = await sortByLimits({}, disk, written.filter(isChange));
    const leftOut = refusedNote(refused);
    if (kept.length === 0) return { output: leftOut };
    const paths = clip(kept.map(({ path }) => path).join(", "), 200);
    try {
      // Leave to run commands is not leave to change files.
      await this.write({ id: call.id, tool: "write_file", arguments: { path: paths } }, kept);
      return { output: `[It changed ${paths}.]${leftOut}`, diff: patchText(kept) };
    } catch (error) {
      return { output: `[Its changes to ${paths} were not kept. ${explain(toLexError(error))}]` };
    }
  }

  async #modeIfNew(path: string, mode: number | undefined): Promise<number | undefined> {
    const current = (await ifExists(Deno.stat(join(this.job.root, path))))?.mode;
    return mode !== undefined && isExecutable(mode) !== isExecutable(current) ? mode : undefined;
  }

  async changeGit(call: Call, command: string): Promise<ToolResult> {
    const commands = parseGitCommands(command);
    await this.permit(call, "git");
    const result = await runRealGit(this.job, commands);
    await this.#candidate.reset();
    this.#copies.clear();
    this.#given.clear();
    return result;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#candidate[Symbol.asyncDispose]();
  }
}
