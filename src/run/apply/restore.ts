import { join } from "node:path";
import { ifExists } from "../../core/files.ts";
import type { FileChange } from "../../workspace/change.ts";
import { PathGuard } from "../../workspace/guard.ts";
import { missingFolders, modeOf } from "./journal/journal.ts";
import type { Restore } from "../record/record.ts";
import type { Run } from "../record/run.ts";

/** What undo will need, as found just before `changes` are written. */
export async function restoreFor(
  root: string,
  changes: readonly FileChange[],
  members: Run[] = [],
): Promise<Restore> {
  const guard = await PathGuard.open(root);
  const modes: Restore["modes"] = [];
  for (const { path } of changes) {
    const info = await ifExists(Deno.lstat(join(root, await guard.resolve(path))));
    const mode = info ? modeOf(info) : undefined;
    if (mode !== undefined) modes.push({ path, mode });
  }
  const folders = await missingFolders(root, changes.filter(({ after }) => after).map(({ path }) => path));
  return { modes, folders, members: members.map((member) => member.id) };
}
