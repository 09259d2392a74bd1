import { Option } from "@commander-js/extra-typings";
import { AUDITORS } from "../../core/config/review_settings.ts";
import { invalid } from "../../core/errors.ts";
import { auditRuns, takeVerdict } from "../../run/audit/audit.ts";
import { presentAudit } from "../../run/audit/present.ts";
import { grantsFor } from "../../candidate/grants.ts";
import { auditPrompt } from "../../run/audit/prompt.ts";
import { chargePlanner } from "../../run/cost/ledger.ts";
import { withRuns } from "../../run/record/store.ts";
import type { DefineCommand } from "../context.ts";
import { finishTurn } from "../finish_turn.ts";
import { atMostOne, rootOption, RUN_ARGUMENT } from "../flags.ts";
import { readText } from "../read_text.ts";

const define: DefineCommand = (command, context) => {
  command.argument("<run...>", RUN_ARGUMENT)
    .option("--print", "print the prompt, for a subagent or a fresh chat")
    .option("--verdict <file>", "take the answer back; - reads stdin")
    .addOption(
      new Option("--with <auditor>", "send the change to this program (default: the `auditor` setting)")
        .choices(AUDITORS),
    )
    .addOption(rootOption())
    .action(async (refs, { root, print, verdict, with: named }) => {
      const job = await context.job(root);
      const auditor = named ?? job.config.settings.auditor;
      // Read before the lock is taken: the other end of the pipe may be `lex audit --print`.
      const answer = verdict === undefined ? undefined : await readText(verdict, job.signal);
      await withRuns(job, refs, async (runs) => {
        if (print) {
          const prompt = await auditPrompt(runs, grantsFor(job).read);
          // The prompt's own tokens are counted with the verdict.
          await chargePlanner(job, runs[0]!, {});
          return context.finish({ json: { runs: runs.map((run) => run.id), prompt }, text: prompt });
        }
        const audit = answer !== undefined
          ? await takeVerdict(runs, answer)
          : auditor && await auditRuns(job, runs, auditor);
        if (!audit) {
          throw invalid(
            "No auditor is named",
            `Give --with ${AUDITORS.join("|")}, set \`auditor\`, or use --print and then --verdict.`,
          );
        }
        await finishTurn(context, runs[0]!, presentAudit(runs, audit));
      });
    });
  atMostOne(command, ["print", "verdict", "with"]);
};

export default define;
