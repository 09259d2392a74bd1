import { z } from "zod";
import { MODES } from "../../core/config/agent_settings.ts";
import { invalid } from "../../core/errors.ts";
import { fenced, oneLine, printable } from "../../core/text.ts";
import type { ChatEntry } from "../../store/chats.ts";
import type { ChatContent } from "./saved_chat.ts";

// Each message is a comment that holds its data, a heading, and its text. Whatever follows a `shown` comment
// repeats that data for the reader, and is passed over by an import.

const VERSION = 1;
const MARKER = /^<!-- lex (.*) -->$/m;
const SHOWN = "<!-- lex shown -->";

const count = z.number().nonnegative();
const header = z.object({
  version: z.literal(VERSION),
  title: z.string(),
  // Left out are the runs, which name edits in one repository; the test commands, which an import must not
  // bring in; and the prompt, which the messages make again.
  state: z.object({
    mode: z.enum(MODES),
    pinnedModel: z.string(),
    model: z.string(),
    profile: z.string(),
    skills: z.array(z.string()),
    counters: z.object({
      turns: count,
      steps: count,
      toolCalls: count,
      tokens: z.object({ prompt: count, output: count }),
      modelSeconds: count,
    }),
    context: z.object({ tokens: count, of: count }),
  }).partial(),
});

const content = z.string().optional();
const entry = z.object({
  message: z.discriminatedUnion("role", [
    z.object({ role: z.literal("user"), content }),
    z.object({
      role: z.literal("assistant"),
      content,
      thinking: z.string().optional(),
      toolCalls: z.array(z.object({ id: z.string(), name: z.string(), arguments: z.unknown() })).optional(),
    }),
    z.object({ role: z.literal("tool"), content, toolName: z.string(), toolCallId: z.string() }),
  ]),
  card: z.object({ summary: z.string(), ok: z.boolean(), diff: z.string().optional() }).optional(),
  aside: z.boolean().optional(),
});

const marker = (data: unknown): string =>
  `<!-- lex ${
    JSON.stringify(data).replace(
      /[>\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g,
      (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
    )
  } -->`;

const escape = (text: string): string => printable(text).toWellFormed().replace(/^(?=\\*<!-- lex )/gm, "\\");

/** The text of a message, from what stands between its comment and the next. */
function textOf(section: string, role: string): string {
  const body = section.replace(/^\n#.*\n/, "").replace(/^\n+|\n+$/g, "").replace(/^\\(?=\\*<!-- lex )/gm, "");
  return role === "tool" ? body.split("\n").slice(1, -1).join("\n") : body;
}

function writeEntry({ message, card, aside }: ChatEntry): string {
  const heading = message.role === "tool"
    ? `### ${oneLine(`${message.toolName} ${card?.summary ?? ""}`)}`
    : `## ${message.role === "assistant" ? "Assistant" : aside ? "Note to the model" : "You"}`;
  const section = `\n${heading}\n\n${
    escape(message.role === "tool" ? fenced(message.content) : message.content)
  }\n`;
  const readsBack = textOf(section, message.role) === message.content;
  const shown = message.role === "assistant"
    ? [
      message.thinking && `<details><summary>Reasoning</summary>\n\n${message.thinking}\n\n</details>`,
      ...(message.toolCalls ?? []).map((call) => fenced(`${call.name} ${JSON.stringify(call.arguments)}`)),
    ].filter(Boolean).join("\n\n")
    : card?.diff && fenced(card.diff, "diff");
  return marker({ message: { ...message, content: readsBack ? undefined : message.content }, card, aside }) +
    section + (shown ? `\n${SHOWN}\n\n${escape(shown)}\n` : "");
}

export function toMarkdown({ title, state, entries }: ChatContent): string {
  const start = `${marker({ version: VERSION, title, state: header.shape.state.parse(state) })}\n# ${
    oneLine(title)
  }\n`;
  return [start, ...entries.map(writeEntry)].join("\n");
}

/** Reads what `toMarkdown` wrote. `source` names the file in errors. */
export function fromMarkdown(markdown: string, source: string): ChatContent {
  const parse = <T>(schema: z.ZodType<T>, json: string | undefined, what: string): T => {
    try {
      return schema.parse(JSON.parse(json ?? ""));
    } catch {
      throw invalid(
        `${source} is not a chat that this lex exported: ${what} is missing or damaged`,
        "Import a file from /export, with its <!-- lex … --> comments intact.",
      );
    }
  };
  const [, first, , ...parts] = markdown.split(MARKER);
  const { title, state } = parse(header, first, "its first line");
  const entries: ChatEntry[] = [];
  for (let index = 0; index < parts.length; index += 2) {
    if (parts[index] === "shown") continue;
    const { message, ...rest } = parse(entry, parts[index], `message ${entries.length + 1}`);
    const content = message.content ?? textOf(parts[index + 1]!, message.role);
    entries.push({ message: { ...message, content }, ...rest });
  }
  return { title, state, entries };
}
