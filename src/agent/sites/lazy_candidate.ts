import type { Candidate } from "../../candidate/candidate.ts";
import { openCandidate } from "../../candidate/open.ts";
import { walkPlain } from "../../candidate/plain_files.ts";
import { ifExists } from "../../core/files.ts";
import type { Job } from "../../core/job.ts";
import type { PathGuard } from "../../workspace/guard.ts";

/** The files and folders that `.agentignore` matches, which commands may no more read than tools may. */
async function ignoredPaths(guard: PathGuard): Promise<string[]> {
  if (!await ifExists(Deno.stat(`${guard.root}/.agentignore`))) return [];
  const folders: string[] = [];
  const enter = (folder: string): boolean => {
    if (/(^|\/)\.(git|lex)$/.test(folder)) return false;
    if (!guard.hides(`${folder}/`)) return !/(^|\/)node_modules$/.test(folder);
    folders.push(folder);
    return false;
  };
  const files = walkPlain(guard.root, enter).filter((path) =>
    guard.hides(path) && !/(^|\/)\.git$/.test(path)
  );
  return [...files, ...folders];
}

/** A candidate that is opened when it is first asked for. */
export class LazyCandidate implements AsyncDisposable {
  /** Undefined until then. */
  opened: Candidate | undefined;

  constructor(private readonly job: Job, private readonly guard: PathGuard) {}

  async open(): Promise<Candidate> {
    return this.opened ??= await openCandidate(this.job, { hide: await ignoredPaths(this.guard) });
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.opened?.[Symbol.asyncDispose]();
  }
}
