import { join, relative } from "node:path";
import { readdir } from "node:fs/promises";
import { invalid } from "../../core/errors.ts";
import { ifExists } from "../../core/files.ts";
import { pathsOf } from "../../packet/packet.ts";
import type { FileChange } from "../../workspace/change.ts";
import type { PathGuard } from "../../workspace/guard.ts";
import { readFile } from "../../workspace/read.ts";
import { correctedPaths, storedChanges } from "../apply/apply.ts";
import type { Run } from "../record/run.ts";

/** What editors, file managers and interpreters leave beside a file that someone opened. */
const LITTER = /(?:~|\.sw[a-p]|\.bak|\.orig|\.pyc|\.DS_Store|#)$/;

/** The run's change as it stands in its folder, where a person may have edited files or added listed ones. */
export async function proposalOf(
  guard: PathGuard,
  run: Run,
): Promise<{ changes: FileChange[]; corrected: boolean }> {
  const changes = await storedChanges(run);
  for (const { path, after } of changes) {
    if (after || run.record.files.some((file) => file.path === path && file.after === null)) continue;
    throw invalid(
      `${path} is missing from ${run.proposedFolder}`,
      "Put it back; to drop its change, copy the original there.",
    );
  }
  let corrected = correctedPaths(run, changes).length > 0;
  for (
    const entry of await ifExists(readdir(run.proposedFolder, { recursive: true, withFileTypes: true })) ?? []
  ) {
    const path = relative(run.proposedFolder, join(entry.parentPath, entry.name)).replaceAll("\\", "/");
    if (!entry.isFile() || changes.some((change) => change.path === path) || LITTER.test(path)) continue;
    if (!pathsOf(run.record.packet.files).includes(path)) {
      throw invalid(
        `${path} is in ${run.proposedFolder}, but the run may not change it`,
        "Move it out of there.",
      );
    }
    const before = await readFile(run.root, await guard.resolve(path));
    changes.push({ path, before, after: await readFile(run.proposedFolder, path) });
    corrected = true;
  }
  return { changes, corrected };
}
