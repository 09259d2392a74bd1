import type { ApprovalRequest } from "../../agent/tools/approval.ts";
import type { LexEvent } from "../../core/events/event.ts";

/** What a chat says besides the events of the work that it starts. */
export type ChatEvent =
  /** What was shown belongs to another chat. The events of this one's saved messages follow. */
  | { type: "chat_opened" }
  | { type: "user_said"; text: string }
  | { type: "notice"; text: string }
  | { type: "recalled"; facts: number; passages: number }
  | { type: "problem"; message: string; fix: string }
  | { type: "listing"; title: string; rows: string[][] }
  | { type: "diff"; title: string; diff: string }
  /** Something that a status line shows has changed. */
  | { type: "state_changed" };

/** `command` and `chat` allow this command line, or this tool, until the chat is left. A reason is a no. */
export type Consent = "yes" | "no" | "command" | "chat" | "always" | { reason: string };

export interface MenuChoice {
  value: string;
  label: string;
  detail?: string;
}

export interface Field {
  label: string;
  hint?: string;
  value?: string;
}

export interface ChatView {
  compact: boolean;
  /** Whether reasoning is unfolded. */
  reasoning: boolean;
  reducedMotion: boolean;
}

/** Whoever shows a chat and answers its questions. A question gives undefined when it is dismissed or aborted. */
export interface Front {
  show(event: ChatEvent | LexEvent): void;
  /** Of a front that draws. */
  view?: ChatView;
  /** Unset when nobody can answer. */
  ask?: {
    approve(request: ApprovalRequest, signal: AbortSignal): Promise<Consent | undefined>;
    confirm(question: string, diff: string, signal: AbortSignal): Promise<boolean | undefined>;
    choose(
      title: string,
      choices: MenuChoice[],
      current: string | undefined,
      signal: AbortSignal,
    ): Promise<string | undefined>;
    form(title: string, fields: Field[], signal: AbortSignal): Promise<string[] | undefined>;
  };
}
