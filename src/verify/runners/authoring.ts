import { parse as parseJsonc } from "jsonc-parser";

/** What shows which runner a project uses. */
export interface Clues {
  /** A file in the folder where commands run; undefined if there is none. */
  read(path: string): Promise<string | undefined>;
  /** A test near the code in question, with its path from that folder. */
  neighbour?: { path: string; text: string };
}

/** Tests that differ only in their values, as rows of a table. */
export interface Table {
  callee: string;
  /** The function's parameters and its result, as far as its signature gives them. */
  columns: { name: string; type?: string }[];
  resultType?: string;
  rows: { name: string; inputs: string[]; expected: string }[];
  /** One level of indentation. */
  indent: string;
  /** The project's way to say that two values are equal. */
  equal(actual: string, expected: string): string;
}

/** How tests are written for a runner, and how it is asked to run only some. */
export interface Authoring {
  /** The fences of the languages that it tests. */
  fences: string[];
  /** The command for a project that plainly uses this runner. */
  infer(clues: Clues): Promise<string | undefined>;
  /**
   * What to add to a command, less the test paths in it, so that it runs these files. Their paths are from the folder
   * where it runs, and quoted. Undefined where it cannot be done.
   */
  select(files: string[], command: string): string | undefined;
  /** What to add so that one run tries each new test, which has `Lex` in its name, many times. */
  repeat?: string;
  /** Where a project with no tests puts those for a source file. */
  place(source: { dir: string; name: string; ext: string }): string;
  /** That place is the rule, whatever other tests do. */
  isPlaceFixed?: boolean;
  /** What its tests may need. Only those that are used are written. */
  imports: string[];
  /** The function that declares a test. */
  opener?: string;
  /** The first line of a group, where every test must be in one. */
  suite?: string;
  equal(actual: string, expected: string): string;
  /** For a number with more digits than every machine agrees on. */
  close?(actual: string, expected: string): string;
  /** A tab stands for one level of indentation. */
  raises?(call: string, type: string): string;
  table?: {
    /** Shows that a file uses tables. */
    sign: RegExp;
    write(table: Table): { marks: string[]; parameters: string[]; body: string; title?: string } | undefined;
  };
}

const ECMASCRIPT = ["javascript", "typescript", "tsx"];

export async function pythonProgram({ read }: Clues): Promise<string> {
  const isWindows = Deno.build.os === "windows";
  for (const folder of [".venv", "venv"]) {
    if (await read(`${folder}/pyvenv.cfg`)) {
      return isWindows ? `${folder}\\Scripts\\python` : `${folder}/bin/python`;
    }
  }
  return isWindows ? "python" : "python3";
}

/** A step of a script that judges the source, and makes nothing that the tests need. */
const CHECK_STEP =
  /^(?:(?:npx|(?:npm|pnpm|yarn|bun)(?: run(?:-script)?)?) )?(?:(?:test:)?(?:lint|types|type-?check)(?::\S+)?|eslint|oxlint|biome|prettier|standard|xo|tsd|tsc\b.* --noEmit)(?: |$)/;
/** These fail a run for something other than a test, and slow it. */
const CHECK_FLAGS = / --(?:coverage|typecheck)(?:[.=]\S+)?(?= -|$)/g;

/**
 * `npm test` if that starts the tool; else the tool itself, if the package depends on it. A script's linters and
 * coverage limits are left out where that is safe, since a mutant that fails them would count as killed.
 */
export async function npmCommand(
  { read }: Clues,
  starts: RegExp,
  direct?: string,
): Promise<string | undefined> {
  const manifest = await read("package.json") ?? "";
  const { pretest = "", test = "", posttest = "" } = parseJsonc(manifest)?.scripts ?? {};
  const program = direct?.split(" ")[0];
  if (!starts.test(test)) return program && manifest.includes(`"${program}":`) ? `npx ${direct}` : undefined;
  const steps = [pretest, test, posttest].join("&&").split("&&").map((step) => step.trim()).filter(Boolean);
  const bare = steps.filter((step) => !CHECK_STEP.test(step)).join(" && ").replace(CHECK_FLAGS, "");
  const isOneCall = bare.split(" ")[0] === (program ?? "node") && !/[|&;$]/.test(bare);
  return !isOneCall || bare === steps.join(" && ") ? "npm test" : program ? `npx ${bare}` : bare;
}

/** What Jest and Vitest have in common. */
export const EXPECT_STYLE: Omit<Authoring, "infer" | "imports"> = {
  fences: ECMASCRIPT,
  select: (files) => files.join(" "),
  place: ({ dir, name, ext }) => `${dir}/${name}.test${ext}`,
  opener: "test",
  equal: (actual, expected) => `expect(${actual}).toEqual(${expected});`,
  close: (actual, expected) => `expect(${actual}).toBeCloseTo(${expected}, 9);`,
  raises: (call, type) => `expect(() => ${call}).toThrow(${type});`,
  table: {
    sign: /\b(?:it|test)\.each\b/,
    write({ callee, columns, rows, indent, equal }) {
      const names = columns.map(({ name }) => name);
      const lines = rows.map(({ inputs, expected }) => `${indent}[${[...inputs, expected].join(", ")}],\n`);
      return {
        title: `${callee}(${names.map(() => "%j").join(", ")}) is %j`,
        marks: [`([\n${lines.join("")}])`],
        parameters: [...names, "expected"],
        body: equal(`${callee}(${names.join(", ")})`, "expected"),
      };
    },
  },
};

/** Assertions that need no package, in Node and in Deno. */
export const ASSERT_STYLE: Pick<Authoring, "fences" | "select" | "equal" | "close" | "raises"> = {
  fences: ECMASCRIPT,
  select: (files) => files.join(" "),
  equal: (actual, expected) => `assert.deepStrictEqual(${actual}, ${expected});`,
  close: (actual, expected) => `assert.ok(Math.abs(${actual} - ${expected}) < 1e-9);`,
  raises: (call, type) => `assert.throws(() => ${call}, ${type});`,
};
