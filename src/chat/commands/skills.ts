import { isAbsolute, relative } from "node:path";
import { attach, attachmentOf } from "../../agent/chat/attachments.ts";
import { findSkills } from "../../agent/guidance/skills.ts";
import { invalid } from "../../core/errors.ts";
import { ifExists } from "../../core/files.ts";
import { loadModel } from "../../model/chat.ts";
import { unloadModel } from "../../model/servers/registry.ts";
import type { MenuChoice } from "../session/front.ts";
import type { ChatSession } from "../session/session.ts";
import { type Command, firstWord, list, pick, rowsOf } from "./command.ts";
import { namedPath, readNamed } from "./named_file.ts";

const NO_SKILLS = "There are no skills. Put one in .agents/skills/NAME/SKILL.md.";

async function skillChoices({ job, state }: ChatSession): Promise<MenuChoice[]> {
  return (await findSkills(job)).map(({ name, description }) => ({
    value: name,
    label: state.skills.includes(name) ? `${name} (loaded)` : name,
    detail: description,
  }));
}

async function loadSkill(session: ChatSession, name: string): Promise<void> {
  await session.conversation.loadSkill(name);
  session.notice(`Loaded the skill ${name}.`);
}

/** A skill of that name, else the file. One in the repository passes the same guard as an attachment. */
async function loadNamed(session: ChatSession, name: string): Promise<void> {
  const { job, contextTokens } = session;
  const path = namedPath(job, name.replace(/^@/, ""));
  const isSkill = (await findSkills(job)).some((skill) => skill.name === name);
  const isPath = /[./\\]/.test(name) || (await ifExists(Deno.stat(path)))?.isFile;
  if (isSkill || !isPath) return await loadSkill(session, name);
  const text = await readNamed(job, path, "Name a file, or a skill from /skill list.");
  const inRepository = relative(job.root, path);
  const [loaded] = /^\.\.[/\\]/.test(inRepository) || isAbsolute(inRepository)
    ? [attachmentOf(name, text, contextTokens)]
    : await attach(job, [inRepository], contextTokens);
  if (!loaded) throw invalid(`${name} is closed to the model`, "See .agentignore and `lex allow --read`.");
  session.tellModel(loaded.text);
  session.notice(`Loaded ${loaded.name}. The model reads it with your next message.`);
}

async function unloadSkill(session: ChatSession, name: string): Promise<void> {
  await session.conversation.unloadSkill(name);
  session.notice(`Unloaded the skill ${name}.`);
}

export const SKILL_COMMANDS: Command[] = [{
  name: "skill",
  usage: "[list|NAME [MESSAGE]]",
  summary: "Pick a skill, or use one on a message",
  arguments: skillChoices,
  async run(call) {
    const { session, argument, signal } = call;
    if (argument === "list") return list(call, "Skills", rowsOf(await skillChoices(session)), NO_SKILLS);
    const [name, message] = firstWord(argument);
    if (name) {
      await loadSkill(session, name);
      if (message) await session.say(message, signal);
      return;
    }
    const picked = await pick(call, "Skills", await skillChoices(session), { whenNone: NO_SKILLS });
    if (picked) await (session.state.skills.includes(picked) ? unloadSkill : loadSkill)(session, picked);
  },
}, {
  name: "load",
  usage: "[SKILL|FILE]",
  summary: "Load a skill or a file, or else the model",
  arguments: skillChoices,
  async run({ session, argument, signal }) {
    if (argument) return await loadNamed(session, argument);
    const model = await session.conversation.currentModel();
    await loadModel(model, signal);
    session.notice(`${model.name} is in memory.`);
  },
}, {
  name: "unload",
  usage: "[SKILL]",
  summary: "Unload a skill, or else the model",
  arguments: ({ state }) => state.skills.map((name) => ({ value: name, label: name })),
  async run({ session, argument, signal }) {
    if (argument) return await unloadSkill(session, argument);
    const { endpoint, name } = await session.conversation.currentModel();
    await unloadModel(endpoint, name, signal);
    session.notice(`${name} is unloaded until the next message.`);
  },
}];
