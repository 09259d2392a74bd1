import type { Mode } from "../../core/config/agent_settings.ts";
import type { Message } from "../../model/model.ts";
import { hashOf } from "../../workspace/change.ts";
import { type Guidance, guidanceWithin } from "../guidance/guidance.ts";
import { DUTIES } from "../loop/system_prompt.ts";

/**
 * The prompt as the model last saw it. A server reads again all that follows the first changed token, so between
 * compactions this only grows: what would have changed the system prompt is told in a briefing at the end.
 */
export interface PromptWindow {
  /** Unset, the next request makes a new one. */
  system?: string;
  messages: Message[];
  /** How many of the conversation's messages these stand for. */
  covers: number;
  /** What the model has been told: the mode, and a hash of each section of its guidance, by title. */
  told?: { mode: Mode; sections: Record<string, string> };
  briefings: string[];
}

export const emptyWindow = (): PromptWindow => ({ messages: [], covers: 0, briefings: [] });

export const shownMessages = (window: PromptWindow, all: readonly Message[]): Message[] => [
  ...window.messages,
  ...all.slice(window.covers),
];

/** Takes in the conversation's newer messages. */
export function catchUp(window: PromptWindow, all: readonly Message[]): void {
  Object.assign(window, { messages: shownMessages(window, all), covers: all.length });
}

/** Notes the mode and guidance of this turn, and returns what is new to the model, if anything is. */
export function brief(window: PromptWindow, mode: Mode, guidance: Guidance, contextTokens: number): string {
  const { told } = window;
  const sections = Object.fromEntries(guidance.sections.map(({ title, text }) => [title, hashOf(text)]));
  window.told = { mode, sections };
  // Guidance that the user has taken away has to go, and that is worth one fresh reading.
  if (!told || window.system === undefined || Object.keys(told.sections).some((title) => !sections[title])) {
    const messages = window.messages.filter(({ content }) => !window.briefings.includes(content));
    Object.assign(window, { system: undefined, messages, briefings: [] });
    return "";
  }
  const changed = guidance.sections.filter(({ title }) => sections[title] !== told.sections[title]);
  const briefing = [
    ...guidanceWithin({ sections: changed, onDemand: [] }, contextTokens, () => {})
      .map((paragraph) => `From now on, follow this. ${paragraph}`),
    ...mode === told.mode ? [] : [`The mode is now ${mode}, in place of ${told.mode}. ${DUTIES[mode]}`],
  ].join("\n\n");
  if (briefing && !window.briefings.includes(briefing)) window.briefings.push(briefing);
  return briefing;
}

/** Takes out the latest message with this text and all that the model did after it, if it is still there. */
export function rewind(window: PromptWindow, text: string): void {
  const { messages } = window;
  const from = messages.findLastIndex(({ role, content }) => role === "user" && content === text);
  const last = Math.max(from, messages.findLastIndex(({ role }) => role !== "user"));
  if (from !== -1) messages.splice(from, last - from + 1);
}
