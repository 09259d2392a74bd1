import { join } from "node:path";
import { goRelease, pypiRelease } from "../fix/releases.ts";
import { makeVenv, outputOf, pipInstall, provided } from "../tools.ts";

/** A pinned release from which tasks are cut. */
export interface Library {
  /** The release with its own tests and their runner, as a repository would hold them. */
  provide(): Promise<string>;
  /** How the definition's first line starts. */
  opening(name: string, owner?: string): string;
  emptied(definition: string): string;
  /** The command for the tests of one file whose names hold `select`. */
  test(file: string, select: string): string;
  /** The command for the held-back tests: many more, and still quick. */
  suite(file: string): string;
}

const PYTEST = ".venv/bin/python -m pytest -q";

const python = (provide: Library["provide"], suite: Library["suite"], pytest = PYTEST): Library => ({
  provide,
  opening: (name) => `def ${name}(`,
  emptied: (definition) => {
    const [head, indent] = /^( *).*\n(?: *"""[^]*?"""\n)?/.exec(definition)!;
    return `${head}${indent}    raise NotImplementedError\n`;
  },
  test: (file, select) => `${pytest} ${file} -k '${select}'`,
  suite: (file) => `${pytest} ${suite(file)}`,
});

/** For a package whose wheel holds its tests. */
const wheel = (name: string, version: string) => (): Promise<string> =>
  provided(`${name}-${version}-pytest-8.3.5`, async (folder) => {
    await pipInstall("--no-compile", "--target", folder, `${name}==${version}`);
    await makeVenv(join(folder, ".venv"), "pytest==8.3.5");
  });

export const LIBRARIES: Record<string, Library> = {
  toolz: python(
    wheel("toolz", "1.0.0"),
    (file) => `${file} --doctest-modules ${file.replace("tests/test_", "")}`,
  ),
  h11: python(wheel("h11", "0.14.0"), () => "h11 --ignore h11/tests/test_against_stdlib_http.py"),
  sqlparse: python(() => pypiRelease("sqlparse", "0.5.3"), () => "tests"),
  more_itertools: python(
    () => pypiRelease("more_itertools", "10.7.0"),
    (file) => `${file} --doctest-modules more_itertools/more.py -k split`,
  ),
  // pytest imports a `packaging` of its own, so the library's has to come first.
  packaging: python(
    () => pypiRelease("packaging", "24.2", "pretend==1.0.9"),
    (file) => file,
    `PYTHONPATH=src ${PYTEST}`,
  ),
  "fast-uri": {
    provide: () =>
      provided("fast-uri-3.1.0-tape-5.9.0", async (cwd) => {
        await outputOf(["npm", "install", "--prefix", ".", "--ignore-scripts", "tape@5.9.0"], { cwd });
        const archive = (await outputOf(["npm", "pack", "--silent", "fast-uri@3.1.0"], { cwd })).trim();
        await outputOf(["tar", "-xzf", archive, "--strip-components=1"], { cwd });
        await Deno.remove(join(cwd, archive));
      }),
    opening: (name) => `function ${name} (`,
    emptied: (definition) => `${definition.split("\n")[0]}\n  throw new Error('not implemented')\n}\n`,
    test: (file) => `node ${file}`,
    suite: () => "node_modules/.bin/tape $(ls test/*.test.js | grep -v ajv)",
  },
  semver: {
    provide: () => goRelease("github.com/Masterminds/semver/v3@v3.3.1"),
    opening: (name, owner) => owner ? `func (${owner[0]!.toLowerCase()} ${owner}) ${name}(` : `func ${name}(`,
    emptied: (definition) => `${definition.split("\n")[0]}\n\tpanic("not implemented")\n}\n`,
    test: (_file, select) => `go test -run '^${select}$' .`,
    suite: () => "go test .",
  },
};

/** The text of a file in an earlier release of a Python library. */
export async function earlierText(library: string, version: string, path: string): Promise<string> {
  const folder = await provided(
    `${library}-${version}-wheel`,
    (to) => pipInstall("--no-compile", "--no-deps", "--target", to, `${library}==${version}`),
  );
  return await Deno.readTextFile(join(folder, path.replace(/^src\//, "")));
}
