import { findSkills } from "../../agent/guidance/skills.ts";
import { loadModel } from "../../model/chat.ts";
import { unloadModel } from "../../model/servers/registry.ts";
import type { MenuChoice } from "../session/front.ts";
import type { ChatSession } from "../session/session.ts";
import { type Command, firstWord, pick } from "./command.ts";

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

async function unloadSkill(session: ChatSession, name: string): Promise<void> {
  await session.conversation.unloadSkill(name);
  session.notice(`Unloaded the skill ${name}.`);
}

export const SKILL_COMMANDS: Command[] = [{
  name: "skill",
  usage: "[NAME [MESSAGE]]",
  summary: "Pick a skill, or use one on a message",
  arguments: skillChoices,
  async run(call) {
    const { session, argument, signal } = call;
    const [name, message] = firstWord(argument);
    if (name) {
      await loadSkill(session, name);
      if (message) await session.say(message, signal);
      return;
    }
    const whenNone = "There are no skills. Put one in .agents/skills/NAME/SKILL.md.";
    const picked = await pick(call, "Skills", await skillChoices(session), { whenNone });
    if (picked) await (session.state.skills.includes(picked) ? unloadSkill : loadSkill)(session, picked);
  },
}, {
  name: "load",
  usage: "[SKILL]",
  summary: "Load a skill, or else the model",
  arguments: skillChoices,
  async run({ session, argument, signal }) {
    if (argument) return await loadSkill(session, argument);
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
