import { join } from "node:path";
import { LexError } from "../../core/errors.ts";
import type { Job } from "../../core/job.ts";
import { clip } from "../../core/text.ts";
import { parseMapping } from "../../core/yaml.ts";
import { PathGuard } from "../../workspace/guard.ts";
import { agentsFolder, namesIn, readDocument, readGuarded, unknownName } from "./documents.ts";

const REPOSITORY_SKILLS = ".agents/skills";
const MAX_DESCRIPTION_CHARS = 160;

export interface Skill {
  name: string;
  description: string;
  body: string;
}

function describedAs(frontMatter: string): unknown {
  try {
    return parseMapping(frontMatter, "SKILL.md", { allText: true }).values.description;
  } catch (error) {
    if (!(error instanceof LexError)) throw error;
    // Many published skills have an unquoted colon in their description.
    return /^description:(.*)$/m.exec(frontMatter)?.[1];
  }
}

function parseSkill(name: string, text: string): Skill {
  const [head = "", frontMatter = ""] = /^---\n([^]*?)\n---[ \t]*(?:\n|$)/.exec(text) ?? [];
  const body = text.slice(head.length).trim();
  const given = describedAs(frontMatter);
  const description = typeof given === "string" ? given : body.split("\n")[0]!.replace(/^#+/, "");
  return { name, description: clip(description.replace(/\s+/g, " ").trim(), MAX_DESCRIPTION_CHARS), body };
}

/** `NAME/SKILL.md` and `NAME.md`: the repository's, then lex's own folder's, then `~/.agents`. The first of a name wins. */
export async function findSkills(job: Job): Promise<Skill[]> {
  const guard = await PathGuard.open(job.root);
  const userFolders = [job.config.folders.config, agentsFolder(job)].flatMap((base) =>
    base ? [join(base, "skills")] : []
  );
  const sources = [
    {
      folder: join(job.root, REPOSITORY_SKILLS),
      read: (path: string) => readGuarded(guard, `${REPOSITORY_SKILLS}/${path}`),
    },
    ...userFolders.map((folder) => ({
      folder,
      read: (path: string) => readDocument(folder, path).catch(() => null),
    })),
  ];
  const skills = new Map<string, Skill>();
  for (const { folder, read } of sources) {
    for (const entry of await namesIn(folder)) {
      const name = entry.replace(/\.md$/, "");
      if (skills.has(name) || name === "README") continue;
      const text = await read(name === entry ? `${entry}/SKILL.md` : entry);
      if (text?.trim()) skills.set(name, parseSkill(name, text));
    }
  }
  return [...skills.values()];
}

export function skillNamed(skills: readonly Skill[], name: string): Skill {
  const found = skills.find((skill) => skill.name === name);
  if (found) return found;
  throw unknownName("skill", name, skills.map((skill) => skill.name), `${REPOSITORY_SKILLS}/NAME/SKILL.md`);
}
