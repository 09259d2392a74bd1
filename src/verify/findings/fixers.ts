import { posix } from "node:path";
import { shellQuote } from "../../core/platform.ts";
import { stripAnsi } from "../../core/text.ts";
import type { Snapshot } from "../../workspace/snapshot.ts";
import { RUNNERS } from "../runners/registry.ts";
import { type Step, stepsOf } from "../tests/reach.ts";
import type { Linter } from "./finding.ts";
import { LINTERS } from "./read.ts";

export interface FixerCall {
  linter: Linter;
  command: string;
  cwd: string;
}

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

/** The calls that make each tool among a command's steps mend what it can, with the same files and rules. */
export async function fixerCalls(
  files: Snapshot,
  steps: readonly Step[],
  unsafe: boolean,
): Promise<FixerCall[]> {
  const calls = new Map<string, FixerCall>();
  for (const { words, cwd } of steps) {
    const redirection = words.findIndex((word) => /^\d?[<>]/.test(word));
    for (const linter of LINTERS) {
      const [program, ...rest] =
        linter.fixer?.(redirection < 0 ? words : words.slice(0, redirection), unsafe) ?? [];
      if (program === undefined) continue;
      const command = [await localProgram(files, program, cwd) ?? spelt(program), ...rest.map(spelt)].join(
        " ",
      );
      calls.set(`${cwd}\n${command}`, { linter, command, cwd });
    }
  }
  return [...calls.values()];
}

/** The commands that a build tool echoes before it runs them, with its variables filled in. */
export async function echoedSteps(files: Snapshot, output: string, cwd: string): Promise<Step[]> {
  const lines = stripAnsi(output).match(/(?<=^(?:[>$+] )?)[\w./-]+ [^|:\n]*$/gm) ?? [];
  return await stepsOf(files, lines.join("\n"), cwd, 0);
}
