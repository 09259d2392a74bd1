import { presentRun } from "../../run/receipt/present.ts";
import { listRuns } from "../../run/record/store.ts";
import { readiness } from "../../setup/readiness.ts";
import type { DefineCommand } from "../context.ts";
import { rootOption } from "../flags.ts";

const define: DefineCommand = (command, context) =>
  command.addOption(rootOption()).action(async ({ root }) => {
    const job = await context.job(root);
    const [{ state, line }, { runs }] = await Promise.all([readiness(job), listRuns(job.root)]);
    const current = runs.filter(({ record }) => !record.batch)
      .filter(({ record }, index) => index === 0 || record.status === "running");
    const shown = await Promise.all(current.map((run) => presentRun(run)));
    const receipts = shown.map(({ text }) => text).join("\n\n");
    context.finish({
      json: { ready: state === "READY", state, line, runs: shown.map(({ json }) => json) },
      text: `${line}\n\n${receipts || "No runs yet in this repository."}`,
    });
  });

export default define;
