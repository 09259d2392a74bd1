import { join } from "node:path";
import { makeVenv, outputOf, pipInstall, provided } from "../tools.ts";
import RECIPES from "./recipes.json" with { type: "json" };
import { cutBlock, type Task } from "./task.ts";

type Recipe = (typeof RECIPES)[number];

interface Library {
  /** The release with its own tests and their runner, as a repository would hold them. */
  provide(): Promise<string>;
  opening(symbol: string): string;
  emptied(definition: string): string;
  test(recipe: Recipe): string;
}

const LIBRARIES: Record<string, Library> = {
  toolz: {
    provide: () =>
      provided("toolz-1.0.0-pytest-8.3.5", async (folder) => {
        await pipInstall("--no-compile", "--target", folder, "toolz==1.0.0");
        await makeVenv(join(folder, ".venv"), "pytest==8.3.5");
      }),
    opening: (symbol) => `def ${symbol}(`,
    emptied: (definition) => `${/^[^]*?"""[^]*?"""\n/.exec(definition)![0]}    raise NotImplementedError\n`,
    test: ({ tests, symbol }) => `.venv/bin/python -m pytest -q ${tests} -k test_${symbol}`,
  },
  "fast-uri": {
    provide: () =>
      provided("fast-uri-3.1.0-tape-5.9.0", async (cwd) => {
        await outputOf(["npm", "install", "--prefix", ".", "--ignore-scripts", "tape@5.9.0"], { cwd });
        const archive = (await outputOf(["npm", "pack", "--silent", "fast-uri@3.1.0"], { cwd })).trim();
        await outputOf(["tar", "-xzf", archive, "--strip-components=1"], { cwd });
        await Deno.remove(join(cwd, archive));
      }),
    opening: (symbol) => `function ${symbol} (`,
    emptied: (definition) => `${definition.split("\n")[0]}\n  throw new Error('not implemented')\n}\n`,
    test: ({ tests }) => `node ${tests}`,
  },
};

function planted(definition: string, [right, wrong]: string[]): string {
  const pieces = definition.split(right!);
  if (pieces.length !== 2) throw new Error(`${JSON.stringify(right)} must occur once in:\n${definition}`);
  return pieces.join(wrong);
}

async function cut(recipe: Recipe): Promise<Task> {
  const { path, symbol, goal, bug, tests } = recipe;
  const library = LIBRARIES[recipe.library]!;
  const template = await library.provide();
  const read = (name: string): Promise<string> => Deno.readTextFile(join(template, name));
  const [before, right, after] = cutBlock(await read(path), library.opening(symbol));
  const text = await read(tests);
  return {
    id: `${recipe.library}/${symbol}`,
    path,
    symbol,
    goal,
    before,
    broken: bug ? planted(right, bug) : library.emptied(right),
    right,
    after,
    test: library.test(recipe),
    shown: { path: tests, text, excerpt: cutBlock(text, recipe.case)[1] },
    template,
  };
}

export const REAL_FILE_COUNT = RECIPES.length;

export const realFileTasks = (): Promise<Task[]> => Array.fromAsync(RECIPES, cut);
