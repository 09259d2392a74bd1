import type { Task } from "../core/executor.ts";
import { ProjectFiles } from "../run/verify/project_files.ts";
import { PathGuard } from "../workspace/guard.ts";
import { type GrammarHost, workerSyntax } from "./worker_syntax.ts";
import "./draft.ts";
import "./gather.ts";

/** Loads what `gather` and `draft` will need, while the tests run for the first time. */
const prepare: Task<{ root: string; paths: string[]; hasTests: boolean }, void, GrammarHost> = async (
  { root, paths, hasTests },
  host,
) => {
  await Promise.all(paths.map((path) => workerSyntax(host).outline({ path, text: "" })));
  if (hasTests) await new ProjectFiles(await PathGuard.open(root), []).testPaths();
};

export default prepare;
