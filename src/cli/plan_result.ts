import { formatDuration } from "../core/units.ts";
import type { Preview } from "../tasks/exec/dry_run.ts";
import { isBatch, type WrittenPacket } from "../tasks/exec/resolve_packet.ts";
import type { Result } from "./context.ts";
import type { Job } from "../core/job.ts";

function sizeLines({ files, model, tokens, expectedSeconds, warnings }: Preview): string[] {
  return [
    `${files.join(", ")}: about ${tokens.prompt} tokens to read, of ${tokens.context}${
      model ? ` on ${model}` : ""
    }`,
    ...expectedSeconds ? [`Expect about ${formatDuration(expectedSeconds)} an attempt, plus the tests.`] : [],
    ...warnings.map((warning) => `Warning: ${warning}`),
  ];
}

/** The size of each run's prompt, after the prompt itself if that is wanted. */
export function planResult(
  plans: readonly Preview[],
  written: readonly WrittenPacket[],
  { withPrompt }: { withPrompt: boolean },
): Result {
  const shown = plans.map(({ prompt, ...rest }) => withPrompt ? { ...rest, prompt } : rest);
  const text = plans.map((plan) => [...withPrompt ? [plan.prompt] : [], ...sizeLines(plan)].join("\n"));
  return {
    json: isBatch(written) ? { runs: shown } : shown[0],
    text: text.join(withPrompt ? "\n\n" : "\n"),
  };
}

/** What `--dry-run` prints. */
export async function preview(job: Job, written: readonly WrittenPacket[]): Promise<Result> {
  const { planPackets, previewOrder } = await import("../tasks/exec/dry_run.ts");
  return await previewOrder(job, written) ??
    planResult(await planPackets(job, written), written, { withPrompt: true });
}
