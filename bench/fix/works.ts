import { basename, join } from "node:path";
import { invalid } from "../../src/core/errors.ts";
import { ifExists } from "../../src/core/files.ts";
import { runProcess } from "../../src/core/process.ts";
import { type Files, Project } from "../../test/support/project.ts";
import { TOOL_TABLE } from "../../test/support/tools/table.ts";
import { outputOf } from "../tools.ts";
import { commitAll } from "../workshop.ts";
import { npmRelease, pypiRelease, QS_PACKAGES, TAPE } from "./releases.ts";

/** A checker at the version that the tests pin, with its default rules. */
interface Checker {
  program: string;
  /** What a user would type before the paths. */
  command: string;
  /** Flags that make it print one line for each finding, which `finding` reads. */
  listing: string;
  finding: RegExp;
  /** Flags that make it mend all that it can, safely or not. */
  fixing?: string;
}

const RUFF: Checker = {
  program: "ruff",
  command: "ruff check",
  listing: "--output-format=concise",
  finding: /^(?<path>\S+?):(?<line>\d+):\d+: (?<rule>[\w-]+)(?<message>.*)/gm,
  fixing: "--fix --unsafe-fixes",
};
const BIOME: Checker = {
  program: "biome",
  command: "biome lint --error-on-warnings --max-diagnostics=none",
  listing: "--reporter=github",
  finding:
    /^::(?:error|warning) title=(?<rule>[^,]+),file=(?<path>[^,]+),line=(?<line>\d+).*::(?<message>.*)/gm,
  fixing: "--write --unsafe",
};
const TSC: Checker = {
  program: "tsc",
  command: "npx tsc --noEmit",
  listing: "",
  finding: /^(?<path>\S+)\((?<line>\d+),\d+\): error (?<rule>TS\d+)(?<message>.*)/gm,
};
const MYPY: Checker = {
  program: "mypy",
  command: "mypy --check-untyped-defs",
  listing: "",
  finding: /^(?<path>\S+?):(?<line>\d+): error: (?<message>.*)\[(?<rule>[\w-]+)\]$/gm,
};

/** The checks that `tsc --init` turns on, which these releases were not written for. */
const STRICTEST: Files = {
  "tsconfig.json": JSON.stringify({
    include: ["src"],
    compilerOptions: {
      strict: true,
      noUncheckedIndexedAccess: true,
      exactOptionalPropertyTypes: true,
      target: "esnext",
      module: "preserve",
      types: ["node"],
      skipLibCheck: true,
    },
  }),
};

/** A release that a checker objects to. */
export interface Work {
  /** Prompts and rules are tuned on `tuning` alone. */
  set: "lint" | "types" | "tuning";
  provide(): Promise<string>;
  files?: Files;
  checker: Checker;
  paths: string;
  test?: string;
}

const PYTEST = "pytest -q";
const typed = (release: string): Omit<Work, "set"> => (
  { provide: () => npmRelease(release, "@types/node@22"), files: STRICTEST, checker: TSC, paths: "" }
);
const SQLPARSE = { provide: () => pypiRelease("sqlparse", "0.5.3"), test: `${PYTEST} tests` };

export const WORKS: Record<string, Work> = {
  dateutil: {
    set: "lint",
    provide: () =>
      pypiRelease("python-dateutil", "2.9.0.post0", "six==1.17.0", "freezegun==1.5.1", "pytest-cov==5.0.0"),
    checker: RUFF,
    paths: "src",
    // The tests left out need packages of their own.
    files: {
      "conftest.py": 'import sys\n\nsys.path.insert(0, "src")\ncollect_ignore = ["docs", "tests/property"]\n',
    },
    test: PYTEST,
  },
  qs: {
    set: "lint",
    provide: () => npmRelease("qs@6.14.0", QS_PACKAGES),
    checker: BIOME,
    paths: "lib",
    test: TAPE,
  },
  resolve: {
    set: "lint",
    provide: () =>
      npmRelease(
        "resolve@1.22.10",
        "tape is-core-module path-parse supports-preserve-symlinks-flag semver@6",
      ),
    checker: BIOME,
    paths: "lib",
    // The others need fixtures that the package leaves out, or write to the home folder.
    test: "node_modules/.bin/tape 'test/!(home_paths*|node_path|pathfilter|resolver*|subdirs|symlinks).js'",
  },
  redux: { set: "tuning", ...typed("redux@5.0.1") },
  reselect: { set: "types", ...typed("reselect@5.1.1") },
  sqlparse: { set: "types", ...SQLPARSE, checker: MYPY, paths: "sqlparse" },
  toolz: {
    set: "tuning",
    provide: () => pypiRelease("toolz", "1.0.0"),
    checker: RUFF,
    paths: "toolz/dicttoolz.py toolz/functoolz.py toolz/itertoolz.py",
    test: `${PYTEST} toolz`,
  },
  "object-inspect": {
    set: "tuning",
    provide: () => npmRelease("object-inspect@1.13.4", QS_PACKAGES),
    checker: BIOME,
    paths: "index.js",
    test: "node_modules/.bin/tape 'test/{circular,deep,err,fn,holes,inspect,number,quoteStyle,values}.js'",
  },
  immer: { set: "tuning", ...typed("immer@10.1.1") },
};

/** The files of under 6,000 bytes that have a finding. Short files favour the ways that write a whole file or function again. */
export const FOR_PEERS: Work = {
  set: "lint",
  ...SQLPARSE,
  checker: RUFF,
  paths:
    "__init__ __main__ cli lexer engine/__init__ engine/statement_splitter filters/__init__ filters/aligned_indent filters/output filters/right_margin"
      .replace(/\S+/g, "sqlparse/$&.py"),
};

export const commandOf = ({ checker, paths }: Work): string => `${checker.command} ${paths}`.trim();

/** Makes the copy as if its packages had been installed in it: a script names its Python, and `npx` looks in `node_modules`. */
async function adoptPrograms(project: Project, checker: string): Promise<void> {
  const pytest = await ifExists(project.read(".venv/bin/pytest"));
  if (pytest) {
    return project.write({ ".venv/bin/pytest": pytest.replace(/^#!.*/, "#!/usr/bin/env python") });
  }
  await Deno.mkdir(project.path("node_modules/.bin"), { recursive: true });
  await Deno.symlink(checker, project.path(`node_modules/.bin/${basename(checker)}`));
}

export async function openWork({ provide, files, checker: { program } }: Work): Promise<Project> {
  const bin = await TOOL_TABLE[program]!.from!();
  if (!bin) throw invalid(`${program} could not be installed`, "See the lines above.");
  const project = await Project.create();
  project.env.PATH = [project.path(".venv/bin"), bin, project.env.PATH].join(":");
  await outputOf(["cp", "-PRp", `${await provide()}/.`, project.root]);
  await adoptPrograms(project, join(bin, program));
  await project.write({ ...files, ".gitignore": ".venv\n/node_modules\n__pycache__\n.*_cache\n.aider*\n" });
  await commitAll(project);
  return project;
}

export type Listed = Record<"path" | "line" | "rule" | "message", string>;

const check = async ({ root: cwd, env }: Project, work: Work, flags: string): Promise<string> =>
  (await runProcess(["sh", "-c", `${commandOf(work)} ${flags}`], { cwd, env })).output;

/** The findings, read apart from lex. */
export async function findingsIn(project: Project, work: Work): Promise<Listed[]> {
  const { listing, finding } = work.checker;
  return [...(await check(project, work, listing)).matchAll(finding)].map(({ groups }) => groups as Listed);
}

/** The findings that the tool has no fix for. The files are put back. */
export async function unfixableIn(project: Project, work: Work): Promise<Listed[]> {
  if (work.checker.fixing) await check(project, work, work.checker.fixing);
  const left = await findingsIn(project, work);
  await outputOf(["git", "checkout", "-q", "--", "."], { cwd: project.root, env: project.env });
  return left;
}
