import { join } from "node:path";
import { invalid, LexError } from "../../core/errors.ts";
import type { Job } from "../../core/job.ts";
import { nearest } from "../../core/nearest.ts";
import { homeFolder } from "../../core/platform.ts";
import { clip, decodeDocument } from "../../core/text.ts";
import type { PathGuard } from "../../workspace/guard.ts";
import { readFile } from "../../workspace/read.ts";
import { Snapshot } from "../../workspace/snapshot.ts";

/** `~/.agents`, which lex shares with other agents. */
export function agentsFolder({ env }: Pick<Job, "env">): string | undefined {
  const home = homeFolder(env);
  return home ? join(home, ".agents") : undefined;
}

export async function readDocument(folder: string, path: string): Promise<string | null> {
  const bytes = await readFile(folder, path);
  return bytes && decodeDocument(bytes);
}

/** Null too for what the guard refuses: a repository must not get the user's files into a prompt by a link. */
export async function readGuarded(guard: PathGuard, path: string): Promise<string | null> {
  try {
    const bytes = await new Snapshot(guard, []).read(await guard.resolve(path));
    return bytes && decodeDocument(bytes);
  } catch (error) {
    if (error instanceof LexError) return null;
    throw error;
  }
}

/** The names in a folder, in order; none when there is no such folder. */
export async function namesIn(folder: string): Promise<string[]> {
  const entries = await Array.fromAsync(Deno.readDir(folder)).catch(() => []);
  return entries.map(({ name }) => name).sort();
}

export function unknownName(what: string, name: string, known: readonly string[], where: string): LexError {
  const meant = nearest(name, known);
  return invalid(
    `There is no ${what} "${clip(name, 60)}"`,
    meant ? `Did you mean ${meant}?` : `Put it in ${where}.`,
  );
}
