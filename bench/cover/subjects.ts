import { invalid } from "../../src/core/errors.ts";
import { Project } from "../../test/support/project.ts";
import { npmInstall, npmRelease, pypiRelease, QS_PACKAGES, TAPE } from "../fix/releases.ts";
import { outputOf, provided } from "../tools.ts";
import { commitAll } from "../workshop.ts";

export interface Library {
  language: "Python" | "JavaScript" | "TypeScript";
  provide(): Promise<string>;
  /** Shell patterns for its own tests, and for what only they need. */
  hidden: string;
  /** The command that runs its own tests of a file. */
  own(path: string): string;
  /** The runner of new tests, by name and by command. */
  runner: string;
  test: string;
  /** How a new test imports a name from a file. */
  importing(name: string, path: string): string;
}

const PYTEST = ".venv/bin/python -m pytest -q";

const python = (name: string, version: string, hidden: string, own: Library["own"]): Library => ({
  language: "Python",
  provide: () => pypiRelease(name, version),
  hidden,
  own: (path) => `${PYTEST} -x --assert=plain --tb=no ${own(path)}`,
  runner: "pytest",
  test: PYTEST,
  importing: (name, path) =>
    `from ${path.replace(/(?:\/__init__)?\.py$/, "").replaceAll("/", ".")} import ${name}`,
});

const javascript = (release: string, packages: string): Library => ({
  language: "JavaScript",
  provide: () => npmRelease(release, packages),
  hidden: "test node_modules",
  own: () => TAPE,
  runner: "node:test",
  test: "node --test",
  importing: (name, path) => `import { ${name} } from "../${path}";`,
});

const STABLELIB = ["hex", "utf8", "constant-time", "bytes"];

/** Four small packages of one project, side by side as source. */
const stablelib = (): Promise<string> =>
  provided("stablelib-2.0.1-vitest-3.2.4", async (cwd) => {
    await npmInstall(cwd, "vitest@3.2.4", ...STABLELIB.map((name) => `@stablelib/${name}@2.0.1`));
    const sources = STABLELIB.flatMap((name) =>
      [".ts", ".test.ts"].map((ending) => `node_modules/@stablelib/${name}/${name}${ending}`)
    );
    await outputOf(["cp", ...sources, "."], { cwd });
  });

const LIBRARIES: Record<string, Library> = {
  inflection: python("inflection", "0.5.1", "test_inflection.py", () => "test_inflection.py"),
  toolz: python(
    "toolz",
    "1.0.0",
    "toolz/tests toolz/sandbox/tests",
    (path) => `--doctest-modules ${path} ${path.replace("/", "/tests/test_")}`,
  ),
  "fast-uri": javascript("fast-uri@3.1.0", "tape ajv"),
  qs: javascript("qs@6.14.0", QS_PACKAGES),
  stablelib: {
    language: "TypeScript",
    provide: stablelib,
    hidden: "*.test.ts node_modules package*.json",
    // The one test that is left out decodes nine million characters.
    own: (path) =>
      `node_modules/.bin/vitest run --pool threads -t '^(?!.*huge)' ${path.replace(".ts", ".test.ts")}`,
    runner: "Deno.test",
    test: "deno test --no-check",
    importing: (name, path) => `import { ${name} } from "./${path}";`,
  },
};

/** A function to write tests for. */
export interface Subject {
  id: string;
  library: Library;
  path: string;
  name: string;
}

function subjectOf(id: string): Subject {
  const [library, path, name] = id.split(/[:#]/) as [string, string, string];
  return { id, library: LIBRARIES[library]!, path, name };
}

/** The languages take turns, so that a sitting which is cut short has them all. */
export const SCORED: Subject[] = [
  "inflection:inflection/__init__.py#parameterize",
  "fast-uri:lib/utils.js#removeDotSegments",
  "stablelib:hex.ts#decode",
  "toolz:toolz/dicttoolz.py#get_in",
  "qs:lib/utils.js#merge",
  "stablelib:utf8.ts#encodedLength",
  "inflection:inflection/__init__.py#ordinal",
  "fast-uri:lib/utils.js#recomposeAuthority",
  "stablelib:constant-time.ts#compare",
  "toolz:toolz/itertoolz.py#partition_all",
  "qs:lib/utils.js#decode",
  "stablelib:bytes.ts#concat",
  "inflection:inflection/__init__.py#pluralize",
  "fast-uri:lib/utils.js#normalizeIPv6",
  "stablelib:hex.ts#encode",
  "toolz:toolz/dicttoolz.py#merge_with",
  "qs:lib/utils.js#encode",
  "stablelib:utf8.ts#encode",
  "inflection:inflection/__init__.py#camelize",
  "fast-uri:lib/utils.js#stringArrayToHexStripped",
  "stablelib:constant-time.ts#equal",
  "toolz:toolz/itertoolz.py#diff",
  "qs:lib/utils.js#compact",
  "stablelib:utf8.ts#decode",
].map(subjectOf);

/** Prompts are tried on these alone. */
export const TUNING: Subject[] = [
  "toolz:toolz/itertoolz.py#tail",
  "fast-uri:lib/utils.js#normalizeComponentEncoding",
  "stablelib:constant-time.ts#lessOrEqual",
  "inflection:inflection/__init__.py#humanize",
].map(subjectOf);

export const chooseSubjects = (ids?: readonly string[]): Subject[] =>
  ids?.map((id) => {
    const found = [...SCORED, ...TUNING].find((subject) => subject.id === id);
    if (found) return found;
    throw invalid(`The benchmark has no function "${id}"`, "Name one from bench/cover/subjects.ts.");
  }) ?? SCORED;

/** The library as a repository. Without its own tests, its history has no trace of them either. */
export async function openLibrary(library: Library, { withOwnTests = false } = {}): Promise<Project> {
  const project = await Project.create();
  const hidden = withOwnTests ? "" : library.hidden;
  const copy =
    `for name in * .[!.]*; do case " $1 " in *" $name "*) ;; *) [ ! -e "$name" ] || cp -PRp "$name" "$0";; esac; done`;
  await outputOf(["sh", "-c", `${copy} && cd "$0" && rm -rf $1`, project.root, hidden], {
    cwd: await library.provide(),
  });
  await project.write({ ".gitignore": ".venv\n/node_modules\n__pycache__\n.*_cache\n" });
  await commitAll(project);
  return project;
}
