import type { LexEvent } from "../../core/events/event.ts";
import type { ChatEntry } from "../../store/chats.ts";
import type { ChatEvent } from "./front.ts";

/** The events that show a saved entry as it was shown when it happened. */
export function replay({ message, card, aside }: ChatEntry): (ChatEvent | LexEvent)[] {
  if (message.role === "assistant") {
    return [{ type: "reply_finished", text: message.content, reasoning: message.thinking ?? "" }];
  }
  if (message.role !== "tool") return aside ? [] : [{ type: "user_said", text: message.content }];
  const call = { id: message.toolCallId, tool: message.toolName };
  return [
    { type: "tool_started", ...call, summary: card?.summary ?? "", arguments: {} },
    { type: "tool_finished", ...call, ok: card?.ok ?? false, output: message.content, diff: card?.diff },
  ];
}
