import { invalid } from "../../core/errors.ts";
import { ifExists, writeAtomically } from "../../core/files.ts";
import { plural } from "../../core/text.ts";
import type { MenuChoice } from "../session/front.ts";
import { fromMarkdown, toMarkdown } from "../session/markdown.ts";
import { holdChat } from "../session/saved_chat.ts";
import type { ChatSession } from "../session/session.ts";
import { type Command, firstWord, pick } from "./command.ts";
import { namedPath, readNamed } from "./named_file.ts";

export const timeOf = (epochMs: number): string =>
  new Date(epochMs).toLocaleString("sv", { dateStyle: "short", timeStyle: "short" });

const chatChoices = ({ store }: ChatSession): MenuChoice[] =>
  store.chats.list().map(({ id, title, updatedAt, messages }) => ({
    value: id,
    label: title,
    detail: `${id} · ${timeOf(updatedAt)} · ${plural(messages, "message")}`,
  }));

async function deleteChat(session: ChatSession, prefix: string): Promise<void> {
  const id = session.store.chats.find(prefix);
  if (id === session.saved.id) throw invalid(`Chat ${id} is this one`, "Leave it with /new first.");
  using _hold = await holdChat(session.job, id);
  session.store.chats.delete(id);
  session.notice(`Deleted chat ${id}.`);
}

export const CHAT_COMMANDS: Command[] = [{
  name: "new",
  alias: "clear",
  summary: "Start a new chat; this one stays saved",
  async run({ session }) {
    const { mode, pinnedModel, model, profile, skills, test } = session.state;
    await session.begin({
      title: "",
      state: { mode, pinnedModel, model, profile, skills, test },
      entries: [],
    });
  },
}, {
  name: "sessions",
  alias: "resume",
  usage: "[ID|delete ID]",
  summary: "Reopen or delete a saved chat",
  arguments: chatChoices,
  async run(call) {
    const { session, argument } = call;
    const [word, rest] = firstWord(argument);
    if (word === "delete") return await deleteChat(session, rest);
    const options = { current: session.saved.id, whenNone: "This repository has no saved chats." };
    const id = argument || await pick(call, "Saved chats", chatChoices(session), options);
    if (id) await session.resume(id);
  },
}, {
  name: "export",
  usage: "[FILE] [--force]",
  summary: "Write this chat as Markdown",
  async run({ session, argument }) {
    const { id, content } = session.saved;
    if (content.entries.length === 0) throw invalid("This chat is empty", "Say something first.");
    const named = argument.replace(/(^|\s+)--force(?=\s|$)/, "").trim();
    const file = named || `chat-${id}.md`;
    const path = namedPath(session.job, file);
    const existing = await ifExists(Deno.lstat(path));
    if (existing?.isDirectory) throw invalid(`${file} is a folder`, "Name a file.");
    if (existing && named === argument) {
      throw invalid(`${file} exists already`, "Add --force to overwrite it, or name another file.");
    }
    await writeAtomically(path, toMarkdown(content), 0o600);
    session.notice(`Wrote ${file}.`);
  },
}, {
  name: "import",
  usage: "FILE",
  summary: "Go on from an exported chat",
  async run({ session, argument }) {
    const markdown = await readNamed(session.job, argument, "Name a file that /export wrote.");
    const content = fromMarkdown(markdown, argument);
    await session.begin(content);
    session.notice(`Imported ${plural(content.entries.length, "message")} as chat ${session.saved.id}.`);
  },
}];
