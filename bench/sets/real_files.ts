import { join } from "node:path";
import ACROSS from "./across.json" with { type: "json" };
import BUGS from "./bugs.json" with { type: "json" };
import { earlierText, LIBRARIES, type Library } from "./libraries.ts";
import REAL from "./real.json" with { type: "json" };
import { cutBlock, type Task } from "./task.ts";
import TUNING_BUGS from "./tuning_bugs.json" with { type: "json" };

/** How a task is cut from a library. With neither `bug` nor `faultyIn`, the function's body is taken out. */
interface Recipe {
  library: string;
  path: string;
  symbol: string;
  goal: string;
  /** The test file, and how the test that is most to the point starts. */
  tests: string;
  case: string;
  /** Picks the tests to run, where the name of `case` does not. */
  select?: string;
  /** A fault to plant: the right text, and the wrong. */
  bug?: string[];
  /** The earlier release whose version of the function has a real bug. */
  faultyIn?: string;
  uses?: string[];
}

export const RECIPES = {
  real: REAL.map((recipe): Recipe => ({ select: `test_${recipe.symbol}`, ...recipe })),
  across: ACROSS as Recipe[],
  bugs: BUGS as Recipe[],
  tuning_bugs: TUNING_BUGS as Recipe[],
};

function planted(definition: string, [right, wrong]: string[]): string {
  const pieces = definition.split(right!);
  if (pieces.length !== 2) throw new Error(`${JSON.stringify(right)} must occur once in:\n${definition}`);
  return pieces.join(wrong);
}

function cutDefinition(text: string, library: Library, symbol: string): ReturnType<typeof cutBlock> {
  const [name, owner] = symbol.split(".").reverse() as [string, string?];
  const start = owner ? Math.max(0, text.search(new RegExp(`^class ${owner}\\b`, "m"))) : 0;
  const [before, definition, after] = cutBlock(text.slice(start), library.opening(name, owner));
  return [text.slice(0, start) + before, definition, after];
}

async function cut(recipe: Recipe): Promise<Task> {
  const { path, symbol, goal, bug, faultyIn, tests, uses = [] } = recipe;
  const library = LIBRARIES[recipe.library]!;
  const template = await library.provide();
  const read = (name: string): Promise<string> => Deno.readTextFile(join(template, name));
  const [before, right, after] = cutDefinition(await read(path), library, symbol);
  const earlier = faultyIn &&
    cutDefinition(await earlierText(recipe.library, faultyIn, path), library, symbol)[1];
  const text = await read(tests);
  return {
    id: `${recipe.library}/${symbol}`,
    path,
    symbol,
    goal,
    before,
    broken: earlier || (bug ? planted(right, bug) : library.emptied(right)),
    right,
    after,
    uses,
    test: library.test(tests, recipe.select ?? /(\w+)\(/.exec(recipe.case)![1]!),
    suite: library.suite(tests),
    shown: { path: tests, text, excerpt: cutBlock(text, recipe.case)[1] },
    template,
  };
}

export const realFileTasks = (set: keyof typeof RECIPES): Promise<Task[]> =>
  Array.fromAsync(RECIPES[set], cut);
