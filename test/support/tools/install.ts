// The one way that tests get anything from a registry: at first use, once, into `.tools/`.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { ifExists } from "../../../src/core/files.ts";
import { lock } from "../../../src/core/lock.ts";
import { findProgram, runProcess } from "../../../src/core/process.ts";

const INSTALL_TIMEOUT_MS = 15 * 60_000;

const KEPT = join(import.meta.dirname!, "../../../.tools");
await Deno.mkdir(KEPT, { recursive: true });
export const TOOLS = await Deno.realPath(KEPT);

/** Installations lie beside the `bin` that is put on PATH, since the sandbox shows a `bin` with its parent. */
export const INSTALLED = join(TOOLS, "installed");

/** Runs one step of an installation in the developer's own environment, with its mirrors and certificates. */
export async function online(argv: string[], cwd?: string): Promise<void> {
  const { code, output } = await runProcess(argv, {
    env: Deno.env.toObject(),
    cwd,
    timeoutMs: INSTALL_TIMEOUT_MS,
  });
  if (code !== 0) throw new Error(`${argv.join(" ")}\n${output}`);
}

export const installedFolder = (name: string): string => join(INSTALLED, name.replace(/[^\w.-]+/g, "-"));

/**
 * The folder that `fill` filled, in this run or an earlier one; its name should carry the versions in it. Test files
 * that ask at the same time wait for the first. A failure is printed, and gives undefined.
 */
export async function installed(
  name: string,
  fill: (folder: string) => Promise<unknown>,
): Promise<string | undefined> {
  const folder = installedFolder(name);
  const done = `${folder}.done`;
  if (existsSync(done) && existsSync(folder)) return folder;
  using _lock = await lock(`${folder}.lock`);
  if (existsSync(done) && existsSync(folder)) return folder;
  const say = (text: string) => Deno.stderr.writeSync(new TextEncoder().encode(`${text}\n`));
  say(`Installing ${name} into .tools`);
  for (const path of [done, folder]) await ifExists(Deno.remove(path, { recursive: true }));
  try {
    await fill(folder);
    await Deno.writeTextFile(done, "");
    return folder;
  } catch (error) {
    say(`${name} could not be installed, so the tests that need it cannot run: ${(error as Error).message}`);
  }
}

/** Installs packages, and gives the folder of their programs. */
export type Source = () => Promise<string | undefined>;

const source =
  (name: string, bin: string, fill: (folder: string) => Promise<unknown>): Source => async () => {
    const folder = await installed(name, fill);
    return folder && join(folder, bin);
  };

export const conda = (...specs: string[]): Source =>
  source(`conda ${specs.join(" ")}`, "bin", async (folder) => {
    const manager = await findProgram("micromamba", Deno.env.toObject()) ?? "conda";
    const flags = ["--yes", "--quiet", "--override-channels", "-c", "conda-forge"];
    await online([manager, "create", ...flags, "--prefix", folder, ...specs]);
  });

/** A virtualenv with these packages and no others. */
export const pypi = (...specs: string[]): Source =>
  source(["virtualenv", ...specs].join(" "), "bin", async (folder) => {
    await online(["python3", "-m", "venv", "--without-pip", folder]);
    if (specs.length === 0) return;
    await online(["pip3", "--python", join(folder, "bin", "python"), "install", "--quiet", ...specs]);
  });

export const NPM_INSTALL = [
  "npm",
  "install",
  "--ignore-scripts",
  "--no-audit",
  "--no-fund",
  "--cache",
  join(TOOLS, "npm-cache"),
];

export const npm = (...specs: string[]): Source =>
  source(
    `npm ${specs.join(" ")}`,
    "node_modules/.bin",
    (folder) => online([...NPM_INSTALL, "--prefix", folder, ...specs]),
  );
