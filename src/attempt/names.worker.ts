import type { Brief } from "../context/gather.worker.ts";
import { openCodeIndex } from "../context/related/code_index.ts";
import { realNames } from "../context/related/real_names.ts";
import type { Task } from "../core/confined.ts";
import { splitSymbol } from "../syntax/outline.ts";
import { type GrammarHost, workerSyntax } from "../syntax/worker_syntax.ts";
import type { FileChange } from "../workspace/change.ts";
import type { MissingName } from "./slips.ts";

interface NamesInput {
  brief: Pick<Brief, "sources" | "targets">;
  changes: FileChange[];
  missing: MissingName[];
}

/** Says, for each name that a change used in vain, which names really exist there. */
const names: Task<NamesInput, string, GrammarHost> = async ({ brief, changes, missing }, host) => {
  const { sources, targets } = brief;
  const codebase = await openCodeIndex(workerSyntax(host), {
    ...sources,
    fixtures: [...sources.fixtures, ...changes],
  });
  const notes: string[] = [];
  for (const { name, owner } of missing) {
    for (const { path, names } of targets) {
      // A name that the change does not hold is missing for another reason.
      if (!(await codebase.text(path)).includes(name)) continue;
      const owners = names.flatMap((symbol) => splitSymbol(symbol).at(-2) ?? []);
      notes.push(await realNames(codebase, { path, owners }, name, owner));
      break;
    }
  }
  return notes.filter(Boolean).join("\n");
};

export default names;
