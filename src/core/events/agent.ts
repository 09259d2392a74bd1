import { clip } from "../text.ts";
import type { Description } from "./description.ts";

export interface ServerState {
  name: string;
  /** A failed server is tried again by itself; a refused one waits for a change to the configuration. */
  state: "connecting" | "connected" | "failed" | "refused";
  tools: string[];
  problem?: string;
}

export type AgentEvent =
  | { type: "model_chosen"; model: string; reason: string }
  | { type: "step_started"; step: number }
  | { type: "reasoning_delta"; text: string }
  | { type: "text_delta"; text: string }
  /** The step's whole text, which replaces its deltas: a tool call that was printed as text is taken out. */
  | { type: "reply_finished"; text: string; reasoning: string }
  | { type: "context_used"; tokens: number; of: number }
  /** `summary` is the main argument on one line, such as a path or a command. */
  | { type: "tool_started"; id: string; tool: string; summary: string; arguments: unknown }
  /** The end of what a running command has printed. It replaces the one before. */
  | { type: "tool_output"; id: string; tail: string }
  | { type: "tool_finished"; id: string; tool: string; ok: boolean; output: string; diff?: string }
  /** The model was told to try again: its reply was unusable, or it finished too soon. */
  | { type: "corrected"; problem: string }
  | { type: "compacting" }
  /** A chat's earlier turns were replaced by a digest. The figures are the prompt's tokens, estimated. */
  | { type: "compacted"; before: number; after: number }
  | { type: "server_changed"; server: ServerState };

const firstLine = (text: string): string => clip(text.trim().split("\n")[0]!, 160);

export function describeAgentEvent(event: AgentEvent): Description | undefined {
  switch (event.type) {
    case "model_chosen":
      return { text: `Model ${event.model}: ${event.reason}` };
    case "step_started":
      return { text: `Step ${event.step}`, passing: true };
    case "tool_started":
      return { text: `> ${event.tool} ${event.summary}`.trimEnd() };
    case "tool_finished":
      return event.ok ? undefined : { text: `  ${firstLine(event.output)}` };
    case "corrected":
      return { text: `Told the model: ${firstLine(event.problem)}` };
    case "compacting":
      return { text: "Compacting the chat", passing: true };
    case "compacted":
      return {
        text: `Compacted the chat from about ${event.before} to ${event.after} tokens: ` +
          "a summary and your own words stand for the earlier turns.",
      };
    case "server_changed": {
      const { name, state, problem } = event.server;
      return problem ? { text: `MCP server ${name} ${state}: ${firstLine(problem)}` } : undefined;
    }
    case "reasoning_delta":
    case "text_delta":
    case "reply_finished":
    case "tool_output":
    case "context_used":
      return undefined;
  }
}
