import { join } from "node:path";
import { runProcess } from "../../src/core/process.ts";
import { readGrammar } from "../../src/core/runtime.ts";
import { isComment, nodesIn, spanOf } from "../../src/syntax/nodes.ts";
import { definitionsOf, symbolOf } from "../../src/syntax/outline.ts";
import { Syntax } from "../../src/syntax/parsers.ts";
import { encloses } from "../../src/text/spans.ts";
import { readReport } from "../../src/verify/output/report.ts";
import { anyRunner } from "../../src/verify/runners/registry.ts";
import { hashOf } from "../../src/workspace/change.ts";
import { PathGuard } from "../../src/workspace/guard.ts";
import { Snapshot } from "../../src/workspace/snapshot.ts";
import type { Task } from "../sets/task.ts";
import { say } from "../tools.ts";
import { TEST_TIMEOUT_SECONDS, Workshop } from "../workshop.ts";
import { LIBRARIES } from "./libraries.ts";

const LIST = join(import.meta.dirname!, "bugs.json");
const SLIPS = new Map(
  ("== != != == === !== !== === < <= <= < > >= >= > + - - + += -= -= += and or or and && || || && " +
    "True False False True true false false true 0 1 1 2").match(/\S+ \S+/g)!.map((pair) =>
      pair.split(" ") as [string, string]
    ),
);

/** One token of a function, `at` characters into its file, and what stands in its place. */
export interface Bug {
  library: string;
  path: string;
  symbol: string;
  line: number;
  at: number;
  right: string;
  wrong: string;
}

export const bugId = ({ library, symbol }: Bug): string => `${library}/${symbol}`;

export const readBugs = async (): Promise<Bug[]> => JSON.parse(await Deno.readTextFile(LIST));

export async function taskOf(bug: Bug): Promise<Task> {
  const { path, symbol, at, right, wrong } = bug;
  const { provide, test } = LIBRARIES[bug.library]!;
  const template = await provide();
  const text = await Deno.readTextFile(join(template, path));
  if (!text.startsWith(right, at)) throw new Error(`${bugId(bug)} does not fit the release`);
  const [before, after] = [text.slice(0, at), text.slice(at + right.length)];
  const goal = `\`${symbol}\` has a bug, which makes the tests fail. Fix it.`;
  const shown = { path: "", text: "", excerpt: "" };
  return { id: bugId(bug), path, symbol, goal, before, broken: wrong, right, after, test, shown, template };
}

const shuffled = <T>(items: T[]): T[] =>
  items.map((item) => ({ item, key: hashOf(JSON.stringify(item)) })).sort((a, b) => a.key < b.key ? -1 : 1)
    .map(({ item }) => item);

/** One slip for each function that can have one, in a fixed random order. */
async function slipsIn(library: string): Promise<Bug[]> {
  const { provide, sources } = LIBRARIES[library]!;
  const files = new Snapshot(await PathGuard.open(await provide()), []);
  const syntax = new Syntax(readGrammar);
  const slips: Bug[] = [];
  for (
    const path of await files.list(
      (folder) => !/node_modules|\.venv/.test(folder),
      (path) => sources.test(path),
    )
  ) {
    const file = { path, text: await files.text(path) };
    using tree = (await syntax.treesFor(file))!(file.text)!;
    const tokens = nodesIn(tree.rootNode).filter((node) =>
      node.childCount === 0 && SLIPS.has(node.text) && !isComment(node) && !node.type.includes("string")
    );
    for (const item of definitionsOf((await syntax.outline(file))!.items)) {
      const own = tokens.filter((node) =>
        item.kind === "function" && item.body && encloses(item.body, spanOf(node))
      );
      const bugs = own.map(({ startIndex: at, startPosition: { row }, text: right }) => (
        { library, path, symbol: symbolOf(item), line: row + 1, at, right, wrong: SLIPS.get(right)! }
      ));
      slips.push(...shuffled(bugs).slice(0, 1));
    }
  }
  return shuffled(slips);
}

/** Draws slips until enough of them make a test fail, with code that still loads and ends. Writes `bugs.json`. */
export async function plantBugs(libraries: string[], signal: AbortSignal): Promise<void> {
  await using workshop = new Workshop();
  for (const library of libraries) {
    const { provide, test, bugs: wanted } = LIBRARIES[library]!;
    const run = (cwd: string) =>
      runProcess(["sh", "-c", test], {
        cwd,
        env: { ...Deno.env.toObject(), PYTHONDONTWRITEBYTECODE: "1" },
        timeoutMs: 3 * TEST_TIMEOUT_SECONDS * 1000,
        signal,
      });
    const untouched = await run(await provide());
    if (untouched.code !== 0) throw new Error(`${library} fails as it is:\n${untouched.output.slice(-2000)}`);
    const planted: Bug[] = [];
    for (const bug of await slipsIn(library)) {
      if (planted.length === wanted) break;
      const { root } = await workshop.open(await taskOf(bug));
      const { code, timedOut, output } = await run(root);
      signal.throwIfAborted();
      if (code === 0 || timedOut || anyRunner("neverLoaded", readReport(output, root).text)) continue;
      planted.push(bug);
      say(`${bugId(bug)}: ${bug.right} becomes ${bug.wrong}`);
    }
    const all = [...(await readBugs()).filter((bug) => bug.library !== library), ...planted];
    await Deno.writeTextFile(LIST, `[\n${all.map((bug) => `  ${JSON.stringify(bug)}`).join(",\n")}\n]\n`);
  }
}
