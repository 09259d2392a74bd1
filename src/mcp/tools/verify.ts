import { z } from "zod";
import { probeSandbox } from "../../candidate/probe.ts";
import type { Job } from "../../core/job.ts";
import { shellQuote } from "../../core/platform.ts";
import { unifiedPatch } from "../../text/patch.ts";
import type { Run } from "../../run/record/run.ts";
import { membersOf } from "../../run/record/store.ts";
import { verifyRun } from "../../run/recheck/reverify.ts";
import { hashOf } from "../../workspace/change.ts";
import { type Elicitation, receipt, tool } from "../tool.ts";
import { holding, runKeys } from "./follow.ts";

const commandFor = (run: Run, name: string, flag: string): string =>
  `lex ${name} ${run.id} ${flag} --root ${shellQuote(run.root)}`;

const isUnconfined = async (job: Job): Promise<boolean> =>
  job.config.settings.sandbox !== "off" && (await probeSandbox(job)).sandbox === "none";

/** Its key covers the code and the commands: if either changes meanwhile, the user is asked again. */
async function consentQuestion(run: Run): Promise<Elicitation | undefined> {
  const packets = [run, ...await membersOf(run)].map(({ record }) => record.packet);
  const commands = new Set(
    packets.flatMap((
      { checks, testAfter },
    ) => [...checks.format, ...checks.test, ...checks.holdout, ...testAfter]),
  );
  if (commands.size === 0 || run.record.files.length === 0) return undefined;
  const message = [
    "lex has no sandbox on this machine. Run these commands on the local model's code, with all your rights?",
    ...[...commands].map((command) => `  ${command}`),
    `It changed ${run.record.files.map(({ path }) => path).join(", ")}. To read it: ${
      commandFor(run, "show", "--diff")
    }`,
  ].join("\n");
  return {
    key: `review-${hashOf(message + hashOf(unifiedPatch(await run.changes()))).slice(0, 16)}`,
    message,
  };
}

export const verify = tool({
  name: "verify",
  description: "Test a run again.",
  input: z.strictObject(runKeys),
  run: holding(async (call, run) => {
    const question = await isUnconfined(call.job) ? await consentQuestion(run) : undefined;
    if (question) {
      const agreed = call.client.canAsk ? call.agreed(question.key) : false;
      if (agreed === undefined) return { text: question.message, question };
      if (!agreed) {
        const why = call.client.canAsk ? "The user did not agree to" : "Only the user can allow";
        return {
          text: `needs_review: run ${run.id}\n${why} tests without a sandbox. ` +
            `They can run this themselves; do not run it for them:\n${
              commandFor(run, "verify", "--reviewed")
            }`,
        };
      }
    }
    await verifyRun(call.job, run, { reviewed: question !== undefined });
    return await receipt(run);
  }),
});
