import { join } from "node:path";
import { goRelease, npmInstall, pypiRelease } from "../fix/releases.ts";
import { makeVenv, outputOf, pipInstall, provided } from "../tools.ts";

/** One change to a release, as a planner would order it: a goal and a search, and no replacement. */
export interface Migration {
  /** A folder that holds the release and its tests, as a repository would. */
  provide(): Promise<string>;
  /** Without it, the sites are the undocumented symbols. */
  find?: string;
  goal: string;
  /** The files that may change. */
  glob: string;
  test: string;
}

const pypi = (name: string, version: string) => (): Promise<string> =>
  provided(`${name}-${version}-pytest-8.3.5`, async (folder) => {
    await pipInstall("--no-compile", "--target", folder, `${name}==${version}`);
    await makeVenv(join(folder, ".venv"), "pytest==8.3.5");
  });

const base64 = (): Promise<string> =>
  provided("stablelib-base64-2.0.1-vitest-3.2.4", async (cwd) => {
    await npmInstall(cwd, "vitest@3.2.4");
    const archive = (await outputOf(["npm", "pack", "--silent", "@stablelib/base64@2.0.1"], { cwd })).trim();
    // Its tsconfig.json extends a file that the package leaves out, and lib/ is the same code, built.
    const left = ["package/lib", "package/tsconfig.json"].map((path) => `--exclude=${path}`);
    await outputOf(["tar", "-xzf", archive, "--strip-components=1", ...left], { cwd });
    await Deno.remove(join(cwd, archive));
  });

export const MIGRATIONS: Record<string, Migration> = {
  ioutil: {
    provide: () => goRelease("github.com/hashicorp/hcl@v1.0.0", "vendored"),
    find: String.raw`ioutil\.\w+`,
    goal: "Replace ioutil: use io.ReadAll, os.ReadFile, os.WriteFile, os.CreateTemp and os.MkdirTemp.",
    glob: "*.go",
    // That test needs a file to be unreadable, and none is for root.
    test: "go test -mod=vendor -vet=off -skip TestRunFileError ./...",
  },
  typing: {
    provide: () => pypiRelease("wsproto", "1.2.0", "h11==0.14.0"),
    find: String.raw`\b(List|Dict|Set|Tuple|Type)\[`,
    goal: "Use the built-in list, dict, set, tuple and type in place of List, Dict, Set, Tuple and Type.",
    glob: "*.py",
    test: "PYTHONPATH=src .venv/bin/python -m pytest -q test",
  },
  errors: {
    provide: () => goRelease("github.com/alecthomas/kong@v0.2.17", "vendored"),
    find: String.raw`errors\.(Errorf|Wrapf?|WithStack)\(`,
    goal:
      "Use fmt.Errorf in place of github.com/pkg/errors, with %w for a wrapped error. WithStack(err) is just err.",
    glob: "*.go",
    test: "go test -mod=vendor -vet=off .",
  },
  asserts: {
    provide: pypi("simplejson", "3.19.2"),
    find: String.raw`self\.assert(Equal|NotEqual|True|False|Is)\(`,
    goal: "Use a plain assert statement.",
    glob: "*.py",
    test: ".venv/bin/python -m pytest -q simplejson",
  },
  docs: {
    provide: base64,
    goal: "Document what it does.",
    glob: "base64.ts",
    test: "node_modules/.bin/vitest run",
  },
};
