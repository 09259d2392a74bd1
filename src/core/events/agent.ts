import type { Description } from "./description.ts";

export type AgentEvent = { type: "step_started"; step: number };

export function describeAgentEvent(event: AgentEvent): Description | undefined {
  return { text: `Step ${event.step}`, passing: true };
}
