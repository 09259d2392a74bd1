import type { Mode } from "../../core/config/agent_settings.ts";
import { listing } from "../tools/read_tools.ts";
import type { LoopInput } from "./host.ts";

const MAX_LISTING_TOKENS = 600;
const LISTING_SHARE = 0.08;

export const DUTIES: Record<Mode, string> = {
  ask: "Read the files that matter, then answer. You cannot change anything.",
  plan: "Read the files that matter, then answer with a short numbered plan. You cannot change anything.",
  build: "Read a file before you edit it. Make the smallest change that does the task, then finish.",
};

/** Short, and with the list of files up front: a small model guesses at paths rather than looking. */
export function systemPrompt({ mode, model, guidance }: LoopInput, paths: readonly string[]): string {
  const listed = listing(paths, Math.min(MAX_LISTING_TOKENS, model.contextTokens * LISTING_SHARE));
  return [
    `You are a coding agent that works in a repository through tools. ${DUTIES[mode]}`,
    listed ? `Files:\n${listed}` : "The repository is empty.",
    ...guidance,
  ].join("\n\n");
}
