import { posix } from "node:path";
import { shellQuote } from "../../core/platform.ts";
import type { Snapshot } from "../../workspace/snapshot.ts";
import { RUNNERS } from "../runners/registry.ts";
import type { Step } from "./reach.ts";

/** A variable or a simple glob is left to the shell. A tool reads any other glob itself. */
const spelt = (word: string): string => /^(?!.*\*\*)[\w./*?$=:,@-]+$/.test(word) ? word : shellQuote(word);

/** A package's script finds programs that are not on PATH. */
async function localProgram(files: Snapshot, name: string, cwd: string): Promise<string | undefined> {
  for (let up = "."; !posix.join(cwd, up).startsWith(".."); up = posix.join(up, "..")) {
    for (const folder of RUNNERS.flatMap(({ programs }) => programs ?? [])) {
      const path = posix.join(up, folder, name);
      const isThere = await Deno.stat(posix.join(files.guard.root, cwd, path)).catch(() => null);
      if (isThere) return Deno.build.os === "windows" ? path.replaceAll("/", "\\") : path;
    }
  }
}

export function withoutRedirection(words: readonly string[]): string[] {
  const redirection = words.findIndex((word) => /^\d?[<>]/.test(word));
  return words.slice(0, redirection < 0 ? undefined : redirection);
}

/** The command line that runs one step of a script by itself, in the step's folder. */
export async function lineOf(
  files: Snapshot,
  { words: [program = "", ...rest], cwd }: Step,
): Promise<string> {
  return [await localProgram(files, program, cwd) ?? spelt(program), ...rest.map(spelt)].join(" ");
}
