import { formatDuration } from "../core/units.ts";
import type { Plan } from "../pipeline/dry_run.ts";
import type { Result } from "./context.ts";

function sizeLines({ files, model, tokens, expectedSeconds, warnings }: Plan): string[] {
  return [
    `${files.join(", ")}: about ${tokens.prompt} tokens to read, of ${tokens.context}${
      model ? ` on ${model}` : ""
    }`,
    ...expectedSeconds ? [`Expect about ${formatDuration(expectedSeconds)} an attempt, plus the tests.`] : [],
    ...warnings.map((warning) => `Warning: ${warning}`),
  ];
}

/** The size of each run's prompt, after the prompt itself if that is wanted. */
export function planResult(plans: readonly Plan[], { withPrompt }: { withPrompt: boolean }): Result {
  const shown = plans.map(({ prompt, ...rest }) => withPrompt ? { ...rest, prompt } : rest);
  const text = plans.map((plan) => [...withPrompt ? [plan.prompt] : [], ...sizeLines(plan)].join("\n"));
  return {
    json: shown.length === 1 ? shown[0] : { runs: shown },
    text: text.join(withPrompt ? "\n\n" : "\n"),
  };
}
