import { posix } from "node:path";
import { parse as parseJsonc } from "jsonc-parser";
import type { Snapshot } from "../../workspace/snapshot.ts";
import { holdsTests, isSource, isTestConfiguration, testPaths } from "./test_paths.ts";

/** How closely commands single out a file. One in a named folder gets the folder's depth, which lies between. */
export const REACH = { none: -1, everything: 0, byTestName: 100, byPath: 200 } as const;

const MAX_SCRIPT_DEPTH = 3;
const MAX_SEARCHED_FILES = 2000;
const CHECKER =
  /\b(?:mypy|pyright|ruff|flake8|pylint|black|tsc|eslint|prettier|biome|gofmt|shellcheck|go (?:vet|build)|(?:cargo|deno) (?:check|clippy|lint|fmt|build))\b/;
const NAME_FILTER = /^(?:-k|-m|-t|-run|--filter|--grep|--testNamePattern|--test-name-pattern)$/;
const OTHER_PATH = /^(?:--(?:ignore|deselect|exclude|cov|rootdir|config|import|require)|-c|-r|-I)$/;
const DEPENDENCY = /(?:^|\/)(?:node_modules|\.?venv)\//;
/** Starts the whole suite, and holds no test itself. */
const LAUNCHER = /(?:^|\/)(?:manage|setup|run_?tests)\.py$/;
const BYSTANDER =
  /^(?:\.|\[|set|export|source|echo|printf|exit|true|mkdir|rm|cp|cat|grep|diff|test|tail|head|tee|if|then|else|fi|for|do|done|\d)$/;
export const HOLDOUT_NAME = /hold.?out|hidden/i;
const SETTING = /^(?:cd|-C|--prefix|--dir|--cwd)$/;

/** One simple command, and the folder that it runs in. */
export interface Step {
  words: string[];
  cwd: string;
}

/** Near enough to a shell's reading to find paths; nothing is ever run from it. */
function wordsOf(command: string): string[][] {
  const steps: string[][] = [[]];
  for (
    const [token] of command.replace(/^\s*#.*|\\\n/gm, "").matchAll(
      /[;&|\n()]+|(?:"[^"]*"|'[^']*'|[^\s;&|()"'])+/g,
    )
  ) {
    if (/^[;&|\n()]/.test(token)) steps.push([]);
    else steps.at(-1)!.push(...token.replace(/"([^"]*)"|'([^']*)'/g, "$1$2").split(/(?<=^-[\w-]+)=/));
  }
  return steps.filter((words) => words.length > 0);
}

/** The command line that a package script, a task, a make rule or a shell script stands for. */
async function scriptOf(files: Snapshot, { words, cwd }: Step): Promise<string | undefined> {
  const [program = "", ...rest] = words.filter((word) => !/^\w+=/.test(word));
  const [name = "", ...args] = rest.filter((word) => !/^(?:-.*|run|run-script|task)$/.test(word));
  const read = async (path: string): Promise<string> => {
    const found = await files.lookUp(posix.join(cwd, path));
    return found ? await files.text(found.path) : "";
  };
  if (/^(?:npm|pnpm|yarn|bun)$/.test(program) || (program === "deno" && rest[0] === "task")) {
    const line = program === "deno"
      ? parseJsonc(await read("deno.json") || await read("deno.jsonc"))?.tasks?.[name]
      : parseJsonc(await read("package.json"))?.scripts?.[name];
    return typeof line === "string" ? [line, ...args].join(" ") : undefined;
  }
  const script = /^(?:ba)?sh$/.test(program) ? name : program;
  if (script.endsWith(".sh")) return await read(script) || undefined;
  if (program === "make") {
    const rule = new RegExp(`^${RegExp.escape(name)}:.*\\n((?:\\t.*\\n?)+)`, "m").exec(
      await read("Makefile"),
    );
    return rule?.[1]?.replace(/^\t[@-]*/gm, "");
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
    const moved = words.findIndex((word) => SETTING.test(word));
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

/** The paths that a word may stand for: itself, a test's id, a Python module, or one of Cargo's test targets. */
function spellings(word: string, previous: string | undefined): string[] {
  const path = word.replace(/::.*|:\d+$|\/?\.\.\.$/, "") || ".";
  if (previous === "--test") return [path, `tests/${path}.rs`];
  const parts = /^\w+(?:\.\w+)*$/.test(path) ? path.split(".") : [];
  const modules = parts.map((_, dropped) => parts.slice(0, parts.length - dropped).join("/") + ".py");
  return [path, ...modules, ...parts.length > 1 ? [parts.join("/")] : []];
}

async function firstFound(
  files: Snapshot,
  cwd: string,
  paths: string[],
): ReturnType<Snapshot["lookUp"]> {
  for (const path of paths) {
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

async function selectionOf(files: Snapshot, { words, cwd }: Step): Promise<Selection> {
  const tests = (await testPaths(files)).filter(holdsTests);
  const selection: Selection = { named: [], matched: [], folders: [], filters: [] };
  for (const [index, word] of words.entries()) {
    const previous = words[index - 1] ?? "";
    const isModule = previous === "-m" &&
      /^(?:py|python[\d.]*|run)$/.test(posix.basename(words[index - 2] ?? ""));
    const isProgram = index === 0
      ? !word.includes("/")
      : index === 1 && word === "test" && !/py\.?test/.test(previous);
    if (NAME_FILTER.test(previous) && !isModule) {
      if (!/\bnot\b/.test(word)) selection.filters.push(...word.match(/\w{3,}(?<!\band)/g) ?? []);
    } else if (
      isProgram || OTHER_PATH.test(previous) || !/^[^-].{0,300}$/.test(word) || DEPENDENCY.test(word)
    ) {
      continue;
    } else if (/[*?]/.test(word)) {
      const glob = word.includes("/") ? posix.join(cwd, word) : `**/${word}`;
      selection.matched.push(...tests.filter((path) => posix.matchesGlob(path, glob)));
    } else {
      const found = await firstFound(files, cwd, spellings(word, previous));
      if (found?.isFolder) {
        selection.folders.push(found.path);
        const hasTests = tests.some((path) => path.startsWith(`${found.path}/`));
        const ownsAll = HOLDOUT_NAME.test(found.path) || (previous === "-s" && !hasTests);
        if (ownsAll) selection.matched.push(...await files.pathsUnder(found.path));
      } else if (found && isSource(found.path) && !isTestConfiguration(found.path)) {
        // After the script itself, other code is only its input.
        if (holdsTests(found.path) || selection.named.length === 0) selection.named.push(found.path);
      } else if (/vitest|jest|cargo/.test(words.slice(0, index).join(" ")) && word !== "run") {
        selection.matched.push(...tests.filter((path) => path.includes(word)));
      }
    }
  }
  return selection;
}

async function reachOfStep(files: Snapshot, step: Step): Promise<Map<string, number>> {
  const { named, matched, folders, filters } = await selectionOf(files, step);
  const tests = (await testPaths(files)).filter(holdsTests);
  const cwd = posix.normalize(step.cwd);
  const program = step.words.find((word) => !/^\w+=/.test(word)) ?? "true";
  const reach = new Map<string, number>([
    ...matched.map((path) => [path, REACH.byTestName] as const),
    ...named.filter((path) => !LAUNCHER.test(path)).map((path) => [path, REACH.byPath] as const),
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
    if (CHECKER.test(step.words.join(" "))) continue;
    for (const [path, closeness] of await reachOfStep(files, step)) {
      reach.set(path, Math.max(closeness, reach.get(path) ?? REACH.none));
    }
  }
  return reach;
}
