import type { Candidate } from "../../candidate/candidate.ts";
import { openCandidate } from "../../candidate/open.ts";
import { walkPlain } from "../../candidate/plain_files.ts";
import { ifExists } from "../../core/files.ts";
import type { Job } from "../../core/job.ts";
import { shellQuote } from "../../core/platform.ts";
import type { PathGuard } from "../../workspace/guard.ts";

/** What one command line can hold. */
const MAX_HIDDEN_FROM_GIT = 500;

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
  #hidden: string[] = [];

  constructor(private readonly job: Job, private readonly guard: PathGuard) {}

  async open(): Promise<Candidate> {
    if (this.opened) return this.opened;
    this.#hidden = await ignoredPaths(this.guard);
    this.opened = await openCandidate(this.job, { hide: this.#hidden });
    await this.#hideFromGit();
    return this.opened;
  }

  async reset(): Promise<void> {
    await this.opened?.reset([]);
    await this.#hideFromGit();
  }

  /** Else `git diff` prints a hidden file in full, as deleted. Only a sandbox ensures that the index is a copy. */
  async #hideFromGit(): Promise<void> {
    if (!this.opened || this.opened.sandbox === "none" || this.#hidden.length === 0) return;
    const paths = this.#hidden.slice(0, MAX_HIDDEN_FROM_GIT).map((path) => shellQuote(path)).join(" ");
    await this.opened.run(
      `git --literal-pathspecs ls-files -z -- ${paths} | git update-index -z --skip-worktree --stdin`,
    );
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.opened?.[Symbol.asyncDispose]();
  }
}
