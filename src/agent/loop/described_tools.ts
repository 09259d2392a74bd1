import { parseJson } from "../../core/json.ts";
import { clip } from "../../core/text.ts";
import type { Message, ToolSpec } from "../../model/model.ts";
import { signature } from "../tools/check_arguments.ts";
import { objectSchema, TEXT } from "../tools/tool.ts";

// For a model without native tools: they are described in the prompt, and each reply is one call in JSON.

const MAX_REMINDER_CHARS = 300;

export const FINISH: ToolSpec = {
  name: "finish",
  description: "End the task with your answer to the user.",
  parameters: objectSchema({ summary: TEXT }),
};

/** Spaced as models learned it. After a bare colon they open a string with a token such as `".` or `"{`. */
const callText = (tool: string, args: unknown): string =>
  JSON.stringify({ tool, arguments: args }, null, 1).replace(/,\n */g, ", ").replace(/\n */g, "");

export const describeTools = (tools: readonly ToolSpec[]): string =>
  [
    'Reply with one tool call, as JSON with the keys "tool" and "arguments".',
    "Tools:",
    ...tools.map((tool) => `- ${signature(tool)}: ${tool.description}`),
  ].join("\n");

/** A reference would point at the wrong place once its schema is nested, so such a schema is not held to. */
const nestable = (schema: Record<string, unknown>): object =>
  JSON.stringify(schema).includes('"$ref"') ? { type: "object" } : schema;

export const replySchema = (tools: readonly ToolSpec[]): Record<string, unknown> => ({
  anyOf: tools.map(({ name, parameters }) =>
    objectSchema({ tool: { enum: [name] }, arguments: nestable(parameters) })
  ),
});

/** A weak model answers whatever it read last, so the latest result ends with the task. */
export const reminderOf = (task: string): string =>
  `\n\nThe task: ${clip(task, MAX_REMINDER_CHARS)}\nIf it is done, or you know the answer, call finish.`;

/** The history as such a model would have written it, with the results as the user's words. */
export function asPlainMessages(messages: readonly Message[], reminder: string): Message[] {
  return messages.map((message): Message => {
    if (message.role === "tool") {
      const ending = message === messages.at(-1) ? reminder : "";
      return { role: "user", content: `Result of ${message.toolName}:\n${message.content}${ending}` };
    }
    if (message.role !== "assistant") return message;
    const calls = message.toolCalls?.map((call) => callText(call.name, call.arguments)).join("\n");
    return { role: "assistant", content: calls || callText(FINISH.name, { summary: message.content }) };
  });
}

const OPEN_ANSWER =
  /^\s*\{\s*"tool"\s*:\s*"finish"[^]*?"summary"\s*:\s*"((?:[^"\\]|\\[^u]|\\u[\da-fA-F]{4})*)/;

/** As much of the answer as an unfinished reply holds, so that it can be streamed. */
export const answerSoFar = (content: string): string =>
  String(parseJson(`"${OPEN_ANSWER.exec(content)?.[1] ?? ""}"`) ?? "").replace(/[\ud800-\udbff]$/, "");
