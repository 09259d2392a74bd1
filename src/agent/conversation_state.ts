import type { Mode } from "../core/config/agent_settings.ts";
import type { Job } from "../core/job.ts";
import type { Message, Usage } from "../model/model.ts";
import type { PromptWindow } from "./chat/window.ts";
import { INTERRUPTED } from "./tools/tool.ts";
import type { Effort } from "./turn.ts";

interface Counters {
  turns: number;
  steps: number;
  toolCalls: number;
  tokens: Usage;
  modelSeconds: number;
}

/** All that a conversation is, as plain data: stored and handed back, it goes on where it was. */
export interface ConversationState {
  /** Without the system prompt, and never shortened. Within a conversation they are only appended to. */
  messages: Message[];
  /** What the model is shown of them. Unset, the next turn starts from all the messages. */
  window?: PromptWindow;
  /** The commands that judge each turn's edits. */
  test?: string[];
  mode: Mode;
  /** Unset, routing chooses. */
  pinnedModel?: string;
  /** The model that answered last. */
  model?: string;
  profile?: string;
  /** The skills that were loaded by name, besides the profile's. */
  skills: string[];
  counters: Counters;
  context: { tokens: number; of: number };
  /** The runs of the turns that changed files, oldest first. */
  runs: string[];
}

/** Adds a result for each of the last calls that has none: a server refuses a history with such a gap. */
export function answerOpenCalls(messages: Message[]): void {
  const at = messages.findLastIndex(({ role }) => role !== "tool");
  const last = messages[at];
  if (last?.role !== "assistant") return;
  for (const { id, name } of last.toolCalls?.slice(messages.length - 1 - at) ?? []) {
    messages.push({ role: "tool", toolName: name, toolCallId: id, content: INTERRUPTED });
  }
}

export function stateFrom(job: Job, given: Partial<ConversationState> = {}): ConversationState {
  const {
    messages = [],
    mode = "build",
    skills = [],
    counters = { turns: 0, steps: 0, toolCalls: 0, tokens: { prompt: 0, output: 0 }, modelSeconds: 0 },
    context = { tokens: 0, of: job.config.settings.num_ctx },
    runs = [],
    ...rest
  } = structuredClone(given);
  answerOpenCalls(messages);
  return { ...rest, messages, mode, skills, counters, context, runs };
}

export const countersAfter = (before: Counters, effort: Effort, added: readonly Message[]): Counters => ({
  turns: before.turns + (added.length > 0 ? 1 : 0),
  steps: before.steps + effort.steps,
  toolCalls: before.toolCalls + added.filter(({ role }) => role === "tool").length,
  tokens: {
    prompt: before.tokens.prompt + effort.tokens.prompt,
    output: before.tokens.output + effort.tokens.output,
  },
  modelSeconds: before.modelSeconds + effort.modelSeconds,
});
