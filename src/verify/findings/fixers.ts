import { stripAnsi } from "../../core/text.ts";
import type { Snapshot } from "../../workspace/snapshot.ts";
import { type Step, stepsOf } from "../tests/reach.ts";
import { lineOf, withoutRedirection } from "../tests/step_line.ts";
import type { Linter } from "./finding.ts";
import { LINTERS } from "./read.ts";

export interface FixerCall {
  linter: Linter;
  command: string;
  cwd: string;
}

/** The calls that make each tool among a command's steps mend what it can, with the same files and rules. */
export async function fixerCalls(
  files: Snapshot,
  steps: readonly Step[],
  unsafe: boolean,
): Promise<FixerCall[]> {
  const calls = new Map<string, FixerCall>();
  for (const { words, cwd } of steps) {
    for (const linter of LINTERS) {
      const fixer = linter.fixer?.(withoutRedirection(words), unsafe);
      if (!fixer) continue;
      const command = await lineOf(files, { words: fixer, cwd });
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
