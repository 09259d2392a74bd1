import { join } from "node:path";
import { z } from "zod";
import { names } from "../../core/config/agent_settings.ts";
import { invalid, messageOf } from "../../core/errors.ts";
import type { Job } from "../../core/job.ts";
import { parseMapping } from "../../core/yaml.ts";
import { agentsFolder, namesIn, readDocument, unknownName } from "./documents.ts";

const FILE = "agent.yaml";

const schema = z.object({
  description: z.string().default(""),
  model: z.string().min(1).optional(),
  skills: names.default([]),
  prompt: z.string().default(""),
  /** Unset, every server is allowed; empty, none. */
  mcp_servers: names.optional(),
});

export type Profile = z.infer<typeof schema> & { name: string };

/** Other agents read the same file, and spell these two keys in their own way. */
const OTHER_SPELLINGS = new Map([["system_prompt", "prompt"], ["mcp", "mcp_servers"]]);

async function profileTexts(job: Job): Promise<Map<string, { file: string; text: string }>> {
  const found = new Map<string, { file: string; text: string }>();
  const base = agentsFolder(job);
  if (!base) return found;
  for (const name of await namesIn(join(base, "agents"))) {
    const folder = join(base, "agents", name);
    const text = await readDocument(folder, FILE);
    if (text !== null) found.set(name, { file: join(folder, FILE), text });
  }
  return found;
}

function parseProfile(name: string, { file, text }: { file: string; text: string }): Profile {
  const { values, locate } = parseMapping(text, file);
  const given = Object.entries(values).filter(([, value]) => value !== null)
    .map(([key, value]) => [OTHER_SPELLINGS.get(key) ?? key, value]);
  const parsed = schema.safeParse(Object.fromEntries(given));
  if (parsed.success) return { ...parsed.data, name };
  const key = String(parsed.error.issues[0]!.path[0]);
  throw invalid(
    `${locate(key)}: ${key} is not valid`,
    "`model`, `prompt` and `description` are text; `skills` and `mcp_servers` are lists of names.",
  );
}

export async function loadProfile(job: Job, name: string): Promise<Profile> {
  const texts = await profileTexts(job);
  const source = texts.get(name);
  if (!source) throw unknownName("profile", name, [...texts.keys()], `~/.agents/agents/NAME/${FILE}`);
  return parseProfile(name, source);
}

/** A broken profile is listed too, described by its fault. */
export async function listProfiles(job: Job): Promise<Pick<Profile, "name" | "description">[]> {
  return [...await profileTexts(job)].map(([name, source]) => {
    try {
      return { name, description: parseProfile(name, source).description };
    } catch (error) {
      return { name, description: messageOf(error) };
    }
  });
}
