import { posix } from "node:path";
// @ts-types="@types/picomatch"
import picomatch from "picomatch";
import type { Snapshot } from "../../workspace/snapshot.ts";
import { anyRunner, RUNNERS } from "../runners/registry.ts";
import { holdsTests, isSource, isTestConfiguration, testPaths } from "./test_paths.ts";

/** How closely commands single out a file. One in a named folder gets the folder's depth, which lies between. */
export const REACH = { none: -1, everything: 0, byTestName: 100, byPath: 200 } as const;

const MAX_SCRIPT_DEPTH = 3;
const MAX_SEARCHED_FILES = 2000;
const BYSTANDER =
  /^(?:\.|\[|set|export|source|echo|printf|exit|true|mkdir|rm|cp|cat|grep|diff|test|tail|head|tee|if|then|else|fi|for|do|done|\d)$/;
export const HOLDOUT_NAME = /hold.?out|hidden/i;

/** One simple command, and the folder that it runs in. */
export interface Step {
  words: string[];
  cwd: string;
}

/** Near enough to a shell's reading to find paths; nothing is ever run from it. */
function wordsOf(command: string): string[][] {
  const steps: string[][] = [[]];
  const tokens = /[;&|\n()]+|(?:"[^"]*"|'[^']*'|[^\s;&|()"'])+/g;
  for (const [token] of command.replace(/^\s*#.*|\\\n/gm, "").matchAll(tokens)) {
    if (/^[;&|\n()]/.test(token)) steps.push([]);
    else steps.at(-1)!.push(...token.replace(/"([^"]*)"|'([^']*)'/g, "$1$2").split(/(?<=^-[\w-]+)=/));
  }
  return steps.filter((words) => words.length > 0);
}

/** The command line that a package script, a task, a make rule or a shell script stands for. */
async function scriptOf(files: Snapshot, { words, cwd }: Step): Promise<string | undefined> {
  const [program = "", ...rest] = words.filter((word) => !/^\w+=/.test(word));
  const read = async (path: string): Promise<string> => {
    const found = await files.lookUp(posix.join(cwd, path));
    return found ? await files.text(found.path) : "";
  };
  const args = rest.filter((word) => !word.startsWith("-"));
  for (const runner of RUNNERS) {
    const script = await runner.script?.([program, ...args], read);
    if (script !== undefined) return script;
  }
}

/** The simple commands that `command` runs, with scripts and make rules spelled out. */
export async function stepsOf(
  files: Snapshot,
  command: string,
  cwd: string,
  depth = MAX_SCRIPT_DEPTH,
): Promise<Step[]> {
  const steps: Step[] = [];
  for (const words of wordsOf(command)) {
    const moved = words.findIndex((word) => anyRunner("cwdFlag", word));
    const step = moved < 0
      ? { words, cwd }
      : { words: words.toSpliced(moved, 2), cwd: posix.join(cwd, words[moved + 1] ?? ".") };
    if (words[0] === "cd") {
      cwd = step.cwd;
      continue;
    }
    const script = depth > 0 ? await scriptOf(files, step) : undefined;
    if (script === undefined || words.some((word) => word.endsWith(".sh"))) steps.push(step);
    if (script !== undefined) steps.push(...await stepsOf(files, script, step.cwd, depth - 1));
  }
  return steps;
}

/** Whether a command only checks or searches files, and runs none of their code. */
export async function onlyReadsText(files: Snapshot, command: string, cwd: string): Promise<boolean> {
  return (await stepsOf(files, command, cwd)).every(({ words }) => {
    const line = words.join(" ");
    const program = words.find((word) => !/^(?:\w+=|(?:!|if|then|else|do)$)/.test(word)) ?? "true";
    if (anyRunner("checker", line)) return true;
    return BYSTANDER.test(program) && !/^(?:\.|source)$/.test(program) && !/\$\(|`/.test(line);
  });
}

/** The file or folder that a word stands for, be it a path, a test's id or a tool's own name for either. */
async function lookUpWord(
  files: Snapshot,
  cwd: string,
  word: string,
  previous: string,
): ReturnType<Snapshot["lookUp"]> {
  const bare = word.replace(/::.*|:\d+$|\/?\.\.\.$/, "") || ".";
  const spellings = RUNNERS.map((runner) => runner.spellings?.(bare, previous)).find(Boolean) ?? [];
  for (const path of [bare, ...spellings]) {
    const found = await files.lookUp(posix.isAbsolute(path) ? path : posix.join(cwd, path));
    if (found) return found;
  }
}

interface Selection {
  named: string[];
  /** Picked by a glob, or by a part of their path. */
  matched: string[];
  folders: string[];
  /** Words from the names or marks of the tests to run. */
  filters: string[];
}

async function selectionOf(files: Snapshot, { words, cwd }: Step, tests: string[]): Promise<Selection> {
  const selection: Selection = { named: [], matched: [], folders: [], filters: [] };
  for (const [index, word] of words.entries()) {
    const previous = words[index - 1] ?? "";
    const before = words.slice(0, index).join(" ");
    const takesPaths = anyRunner("command", previous) && !anyRunner("matchesPaths", previous);
    const isProgram = index === 0 ? !word.includes("/") : index === 1 && word === "test" && !takesPaths;
    if (anyRunner("filterFlag", before)) {
      if (!/\bnot\b/.test(word)) selection.filters.push(...word.match(/\w{3,}(?<!\band)/g) ?? []);
    } else if (
      isProgram || anyRunner("otherPathFlag", previous) || !/^[^-].{0,300}$/.test(word) ||
      anyRunner("dependencies", word)
    ) {
      continue;
    } else if (/[*?]/.test(word)) {
      const glob = word.includes("/") ? posix.join(cwd, word) : `**/${word}`;
      // This runs in the Worker too, where Node's globs fail because they read the environment.
      const matches = picomatch(glob);
      selection.matched.push(...tests.filter((path) => matches(path)));
    } else {
      const found = await lookUpWord(files, cwd, word, previous);
      if (found?.isFolder) {
        selection.folders.push(found.path);
        const hasTests = tests.some((path) => path.startsWith(`${found.path}/`));
        const ownsAll = HOLDOUT_NAME.test(found.path) || (anyRunner("suiteFlag", previous) && !hasTests);
        if (ownsAll) selection.matched.push(...await files.pathsUnder(found.path, { withExcluded: true }));
      } else if (found && isSource(found.path) && !isTestConfiguration(found.path)) {
        // After the script itself, other code is only its input.
        if (holdsTests(found.path) || selection.named.length === 0) selection.named.push(found.path);
      } else if (anyRunner("matchesPaths", before) && word !== "run") {
        selection.matched.push(...tests.filter((path) => path.includes(word)));
      }
    }
  }
  return selection;
}

async function reachOfStep(files: Snapshot, step: Step): Promise<Map<string, number>> {
  const tests = (await testPaths(files)).filter(holdsTests);
  const { named, matched, folders, filters } = await selectionOf(files, step, tests);
  const cwd = posix.normalize(step.cwd);
  const program = step.words.find((word) => !/^\w+=/.test(word)) ?? "true";
  const reach = new Map<string, number>([
    ...matched.map((path) => [path, REACH.byTestName] as const),
    ...named.filter((path) => !anyRunner("launcher", path)).map((path) => [path, REACH.byPath] as const),
  ]);
  if (folders.length === 0 && reach.size === 0 && !BYSTANDER.test(program)) folders.push(cwd);
  for (const folder of folders) {
    const closeness = folder === "." || folder === cwd ? REACH.everything : folder.split("/").length;
    const inside = tests.filter((path) =>
      (folder === "." || path.startsWith(`${folder}/`)) && !reach.has(path)
    );
    for (const [index, path] of inside.entries()) {
      const text = filters.length > 0 && index < MAX_SEARCHED_FILES ? await files.text(path) : "";
      if (filters.some((filter) => (path + text).includes(filter))) reach.set(path, REACH.byTestName);
      else if (filters.length === 0) reach.set(path, closeness);
    }
  }
  return reach;
}

/** The test files that the commands can run, and how closely they single each one out. */
export async function reachOf(
  files: Snapshot,
  commands: readonly string[],
  cwd: string,
): Promise<Map<string, number>> {
  const reach = new Map<string, number>();
  const steps = await Promise.all(commands.map((command) => stepsOf(files, command, cwd)));
  for (const step of steps.flat()) {
    if (anyRunner("checker", step.words.join(" "))) continue;
    for (const [path, closeness] of await reachOfStep(files, step)) {
      reach.set(path, Math.max(closeness, reach.get(path) ?? REACH.none));
    }
  }
  return reach;
}
