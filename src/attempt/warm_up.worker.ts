import type { Task } from "../core/confined.ts";
import { Snapshot } from "../workspace/snapshot.ts";
import { PathGuard } from "../workspace/guard.ts";
import { type GrammarHost, workerSyntax } from "../syntax/worker_syntax.ts";
import { testPaths } from "../verify/tests/test_paths.ts";
import "./draft.worker.ts";
import "../context/gather.worker.ts";

/** Loads what `gather` and `draft` will need, while the tests run for the first time. */
const prepare: Task<{ root: string; paths: string[]; hasTests: boolean }, void, GrammarHost> = async (
  { root, paths, hasTests },
  host,
) => {
  await Promise.all(paths.map((path) => workerSyntax(host).outline({ path, text: "" })));
  if (hasTests) await testPaths(new Snapshot(await PathGuard.open(root), []));
};

export default prepare;
