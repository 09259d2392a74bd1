import type { Job } from "../../core/job.ts";
import { estimateTokens, withinTokens } from "../../core/text.ts";
import { PathGuard } from "../../workspace/guard.ts";
import { defineTool, TEXT, type Tool } from "../tools/tool.ts";
import { agentsFolder, readDocument, readGuarded } from "./documents.ts";
import { loadProfile, type Profile } from "./profiles.ts";
import { findSkills, type Skill, skillNamed } from "./skills.ts";

/** The share of the context that instructions and skills may fill. */
const GUIDANCE_SHARE = 0.25;
const MAX_LISTED_SKILLS = 12;

/** What the user and the repository have to tell the model. */
export interface Guidance {
  profile?: Profile;
  sections: { title: string; text: string }[];
  skills: Skill[];
  /** The skills that are not loaded, which the model may ask for. */
  onDemand: Skill[];
}

export async function gatherGuidance(
  job: Job,
  chosen: { profile?: string; skills?: readonly string[] },
): Promise<Guidance> {
  const guard = await PathGuard.open(job.root);
  const profile = chosen.profile === undefined ? undefined : await loadProfile(job, chosen.profile);
  const skills = await findSkills(job);
  const loaded = [...new Set([...profile?.skills ?? [], ...chosen.skills ?? []])]
    .map((name) => skillNamed(skills, name));
  const home = agentsFolder(job);
  const sections = [
    {
      title: "The user's instructions",
      text: home && (await readDocument(home, "agents.md") ?? await readDocument(home, "AGENTS.md")),
    },
    { title: "The user's further instructions", text: home && await readDocument(home, "instructions.md") },
    {
      title: "This repository's instructions",
      text: await readGuarded(guard, "AGENTS.md") ?? await readGuarded(guard, "AGENT.md") ??
        await readGuarded(guard, "CLAUDE.md"),
    },
    { title: "Your role", text: profile?.prompt },
    ...loaded.map(({ name, body }) => ({ title: `Skill ${name}`, text: body })),
  ].flatMap(({ title, text }) => text?.trim() ? [{ title, text: text.trim() }] : []);
  return { profile, sections, skills, onDemand: skills.filter((skill) => !loaded.includes(skill)) };
}

/** Paragraphs for the system prompt. The short sections stay whole, and the long ones share what is left. */
export function guidanceWithin(
  { sections, onDemand }: Pick<Guidance, "sections" | "onDemand">,
  contextTokens: number,
  onShortened: (title: string) => void,
): string[] {
  const listed = onDemand.slice(0, MAX_LISTED_SKILLS).map(({ name, description }) =>
    `- ${name}: ${description}`
  );
  const all = [
    ...sections,
    ...listed.length > 0 ? [{ title: "Skills for read_skill", text: listed.join("\n") }] : [],
  ];
  const kept = new Map<object, string>();
  let left = contextTokens * GUIDANCE_SHARE;
  for (const section of all.toSorted((a, b) => a.text.length - b.text.length)) {
    const text = withinTokens(section.text, Math.floor(left / (all.length - kept.size)));
    if (text !== section.text) onShortened(section.title);
    kept.set(section, text);
    left -= estimateTokens(text);
  }
  return all.map((section) => `${section.title}:\n${kept.get(section)}`);
}

export function skillTools({ skills, onDemand }: Guidance): Tool[] {
  if (skills.length === 0) return [];
  return [defineTool<{ name: string }>({
    name: "read_skill",
    description: "Read a skill that fits the task.",
    effect: "reads",
    dormant: onDemand.length === 0,
    required: { name: TEXT },
    run: ({ name }) => skillNamed(skills, name).body,
  })];
}
