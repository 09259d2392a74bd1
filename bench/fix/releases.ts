// Each gives a folder that holds a release with its tests, as a repository would.
import { join } from "node:path";
import { makeVenv, outputOf, provided } from "../tools.ts";

export const TAPE = "node_modules/.bin/tape 'test/*.js'";
export const QS_PACKAGES = "tape side-channel es-value-fixtures for-each has-bigints has-override-mistake " +
  "has-property-descriptors has-proto has-symbols iconv-lite@0.5 mock-property object-inspect safer-buffer";

async function unpack(archive: string, cwd: string): Promise<void> {
  await outputOf(["tar", "-xzf", archive, "--strip-components=1"], { cwd });
  await Deno.remove(join(cwd, archive));
}

/** `packages` are what it and its tests import, besides pytest. */
export const pypiRelease = (name: string, version: string, ...packages: string[]): Promise<string> =>
  provided(`${name}-${version}-source`, async (cwd) => {
    const download = ["download", "--quiet", "--no-deps", "--no-binary", name, `${name}==${version}`];
    await outputOf(["python3", "-m", "pip", ...download], { cwd });
    await unpack(`${name}-${version}.tar.gz`, cwd);
    await makeVenv(join(cwd, ".venv"), "pytest==8.3.5", ...packages);
  });

/** Installs packages as they stood on a fixed day. */
export async function npmInstall(cwd: string, ...packages: string[]): Promise<void> {
  const install = ["install", "--prefix", ".", "--ignore-scripts", "--before", "2025-10-01"];
  await outputOf(["npm", ...install, ...packages], { cwd });
}

/** `packages` are what it and its tests import. */
export const npmRelease = (release: string, packages: string): Promise<string> =>
  provided(`${release}-source`, async (cwd) => {
    await npmInstall(cwd, ...packages.split(" "));
    await unpack((await outputOf(["npm", "pack", "--silent", release], { cwd })).trim(), cwd);
  });

/** A `vendored` one holds its dependencies too. */
export const goRelease = (module: string, form: "source" | "vendored" = "source"): Promise<string> =>
  provided(`${module.replaceAll("/", "-")}-${form}`, async (cwd) => {
    const { Dir } = JSON.parse(await outputOf(["go", "mod", "download", "-json", module], { cwd }));
    await outputOf(["sh", "-c", 'cp -R "$0"/. . && chmod -R u+w .', Dir], { cwd });
    if (form === "vendored") await outputOf(["go", "mod", "vendor"], { cwd });
  });
