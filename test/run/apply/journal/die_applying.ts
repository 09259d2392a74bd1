// Applies a run, and kills itself as soon as the first file is in place.
import { planApply } from "../../../../src/run/apply/apply.ts";
import { commit } from "../../../../src/run/apply/journal/commit.ts";
import { REAL_DISK } from "../../../../src/run/apply/journal/disk.ts";
import { findRun } from "../../../../src/run/record/store.ts";
import { PathGuard } from "../../../../src/workspace/guard.ts";

const [root, id] = Deno.args as [string, string];
const { transaction } = await planApply(await findRun(root, id));
await commit(await PathGuard.open(root), transaction, {
  ...REAL_DISK,
  async rename(from, to) {
    await REAL_DISK.rename(from, to);
    Deno.kill(Deno.pid, "SIGKILL");
  },
});
