import { join, resolve } from "node:path";
import { invalid } from "../../core/errors.ts";
import { ifExists } from "../../core/files.ts";
import type { Job } from "../../core/job.ts";
import { homeFolder } from "../../core/platform.ts";
import { decodeDocument } from "../../core/text.ts";

/** A file that the user typed, who may quote it or start it with `~/` as in a shell. It may lie anywhere. */
export function namedPath({ root, env }: Job, typed: string): string {
  const name = typed.replace(/^(["'])(.*)\1$/, "$2");
  const home = homeFolder(env);
  return resolve(root, home && name.startsWith("~/") ? join(home, name.slice(2)) : name);
}

export async function readNamed(job: Job, typed: string, fix: string): Promise<string> {
  const path = namedPath(job, typed);
  if (!(await ifExists(Deno.stat(path)))?.isFile) throw invalid(`There is no file "${typed}"`, fix);
  const bytes = await Deno.readFile(path);
  try {
    return decodeDocument(bytes, { fatal: true });
  } catch {
    throw invalid(`${typed} is not text that lex can read`, "Save it as UTF-8.");
  }
}
