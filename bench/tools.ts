import { join } from "node:path";
import { invalid } from "../src/core/errors.ts";
import { ifExists } from "../src/core/files.ts";
import { lock } from "../src/core/lock.ts";
import { type ProcessOptions, runProcess } from "../src/core/process.ts";
import { write } from "../src/cli/output.ts";

export const PROJECT_ROOT = join(import.meta.dirname!, "..");

export const say = (line: string): void => write(Deno.stderr, `${line}\n`);

/** The output of a program that has to succeed. */
export async function outputOf(argv: string[], options: Partial<ProcessOptions> = {}): Promise<string> {
  const result = await runProcess(argv, { env: Deno.env.toObject(), ...options });
  if (result.code === 0) return result.stdout;
  throw invalid(
    `${argv.slice(0, 4).join(" ")} failed:\n${result.output.slice(-2000)}`,
    "The benchmark needs git, node, npm, and a python3 from 3.10 to 3.12 with pip.",
  );
}

/** A folder under `.tools/bench`, filled once. Its name carries the versions in it. */
export async function provided(name: string, fill: (folder: string) => Promise<unknown>): Promise<string> {
  const folder = join(PROJECT_ROOT, ".tools", "bench", name);
  using _held = await lock(`${folder}.lock`);
  if (await ifExists(Deno.stat(`${folder}.done`))) return folder;
  say(`Installing ${name} into .tools/bench`);
  await ifExists(Deno.remove(folder, { recursive: true }));
  await Deno.mkdir(folder);
  await fill(folder);
  await Deno.writeTextFile(`${folder}.done`, "");
  return folder;
}

export const pipInstall = (...args: string[]): Promise<string> =>
  outputOf(["python3", "-m", "pip", "install", "--quiet", ...args]);

/** Makes a virtual environment that holds these packages, and not even pip. */
export async function makeVenv(folder: string, ...packages: string[]): Promise<void> {
  await outputOf(["python3", "-m", "venv", "--without-pip", folder]);
  const python = join(folder, "bin", "python");
  await outputOf(["python3", "-m", "pip", "--python", python, "install", "--quiet", ...packages]);
}
