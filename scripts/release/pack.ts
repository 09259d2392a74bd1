import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { cp, rm } from "node:fs/promises";
import { join } from "node:path";
import { zipSync } from "fflate";
import { create } from "tar";
import { type Archive, homebrewFormula, npmManifest, scoopManifest, withRepository } from "./manifests.ts";
import { PROGRAM, type Release, ROOT, scratchFolder } from "./project.ts";
import { type Target, TARGETS } from "./targets.ts";

const sha256Of = async (path: string): Promise<string> =>
  createHash("sha256").update(await Deno.readFile(path)).digest("hex");

async function packBinary(
  { os, binary }: Target,
  folder: string,
  licence: string,
  file: string,
): Promise<void> {
  await Deno.copyFile(licence, join(folder, "LICENSE"));
  const names = [binary, "LICENSE"];
  if (os === "windows") {
    const contents = names.map((name) => [name, Deno.readFileSync(join(folder, name))]);
    return await Deno.writeFile(file, zipSync(Object.fromEntries(contents)));
  }
  await Deno.chmod(join(folder, binary), 0o755);
  await create({ file, cwd: folder, gzip: true, portable: true }, names);
}

async function packForNpm(release: Release, app: string, file: string): Promise<void> {
  await using scratch = await scratchFolder();
  const folder = join(scratch.path, "package");
  await cp(app, folder, { recursive: true });
  await Deno.copyFile(join(ROOT, "installers", "launch.cjs"), join(folder, "launch.cjs"));
  await Deno.writeTextFile(join(folder, "package.json"), npmManifest(release));
  await create({ file, cwd: scratch.path, gzip: { level: 3 }, portable: true }, ["package"]);
}

/** Fills `<dist>/release` from the app and from each binary in `<dist>/<target>`. Returns the files' names. */
export async function packRelease(release: Release, app: string, dist: string): Promise<string[]> {
  const folder = join(dist, "release");
  await rm(folder, { recursive: true, force: true });
  await Deno.mkdir(folder, { recursive: true });
  const save = (name: string, text: string): Promise<void> => Deno.writeTextFile(join(folder, name), text);

  const archives: Archive[] = [];
  for (const target of TARGETS.filter(({ triple, binary }) => existsSync(join(dist, triple, binary)))) {
    const file = join(folder, target.archive);
    await packBinary(target, join(dist, target.triple), join(app, "LICENSE"), file);
    archives.push({ ...target, sha256: await sha256Of(file) });
  }
  if (release.repository && archives.some(({ os }) => os !== "windows")) {
    await save(`${PROGRAM}.rb`, homebrewFormula(release, archives));
  }
  if (release.repository && archives.some(({ os }) => os === "windows")) {
    await save(`${PROGRAM}.json`, scoopManifest(release, archives));
  }
  for (const name of ["install.sh", "install.ps1"]) {
    await save(name, withRepository(await Deno.readTextFile(join(ROOT, "installers", name)), release));
  }
  await packForNpm(release, app, join(folder, `${PROGRAM}-${release.version}.tgz`));

  const names = (await Array.fromAsync(Deno.readDir(folder), ({ name }) => name)).sort();
  const lines = await Promise.all(
    names.map(async (name) => `${await sha256Of(join(folder, name))}  ${name}\n`),
  );
  await save("SHA256SUMS", lines.join(""));
  return [...names, "SHA256SUMS"];
}
