import { uninstall } from "../../setup/uninstall.ts";
import { askerFor } from "../asker_for.ts";
import type { DefineCommand } from "../context.ts";
import { findingsTable, presentFindings } from "../findings.ts";

const define: DefineCommand = (command, context) =>
  command
    .option("-y, --yes", "do not ask first")
    .option("--models", "also remove the models that lex pulled or imported")
    .option("--dry-run", "show what would go, and change nothing")
    .action(async ({ yes, models, dryRun = false }) => {
      const job = await context.job();
      const plan = await uninstall(job, { models, dryRun: true });
      const anything = plan.some(({ state }) => state === "planned");
      let goAhead = !dryRun;
      if (goAhead && anything && !yes) {
        context.emit({ type: "setup_step", message: findingsTable(plan) });
        goAhead = await (await askerFor(context)).agree("Remove these?");
      }
      const steps = goAhead ? await uninstall(job, { models }) : dryRun ? plan : [];
      const lastLine = !anything
        ? "There is nothing to remove."
        : goAhead
        ? undefined
        : "Nothing was changed.";
      context.finish(presentFindings(steps, { dryRun, steps }, lastLine));
    });

export default define;
