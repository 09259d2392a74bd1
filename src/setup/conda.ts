import { dirname, join } from "node:path";
import { invalid } from "../core/errors.ts";
import { ifExists, removeAll, removeIfEmpty } from "../core/files.ts";
import type { Job } from "../core/job.ts";
import { type Env, homeFolder } from "../core/platform.ts";
import { findProgram, runProcess } from "../core/process.ts";
import { clip, stripAnsi } from "../core/text.ts";
import { downloadsFolder } from "./footprint.ts";

const INSTALL_MS = 60 * 60_000;

export async function findConda(env: Env): Promise<string | undefined> {
  for (const name of ["micromamba", "mamba", "conda"]) {
    const program = await findProgram(name, env);
    if (program) return program;
  }
}

/** Runs a package manager's command, and throws its last words when it fails. */
export async function runInstaller(job: Job, argv: string[], variables: Env = {}): Promise<void> {
  const env = { ...job.env, ...variables };
  const { code, output } = await runProcess(argv, { env, signal: job.signal, timeoutMs: INSTALL_MS });
  if (code === 0) return;
  const lastWords = clip(stripAnsi(output).trim().split("\n").slice(-4).join(" "), 300);
  throw invalid(`\`${argv.join(" ")}\` failed: ${lastWords}`, "Run it yourself to see why.");
}

/** Every conda adds a new environment to the user's list of them, where lex's own does not belong. */
async function unregister(env: Env, prefix: string): Promise<void> {
  const list = join(homeFolder(env) ?? prefix, ".conda", "environments.txt");
  const lines = (await ifExists(Deno.readTextFile(list)))?.split(/(?<=\n)/) ?? [];
  const others = lines.filter((line) => line.trim() !== prefix);
  if (others.length === lines.length) return;
  if (others.length > 0) return await Deno.writeTextFile(list, others.join(""));
  await Deno.remove(list);
  await removeIfEmpty(dirname(list));
}

/** Installs one package from conda-forge into `prefix`, without root and without touching the user's environments. */
export async function condaInstall(job: Job, conda: string, spec: string, prefix: string): Promise<void> {
  const scratch = join(downloadsFolder(job.config.folders), "conda");
  await removeAll(prefix);
  const argv = [conda, "create", "-q", "-y", "-p", prefix, "--override-channels", "-c", "conda-forge", spec];
  const caches = {
    MAMBA_ROOT_PREFIX: scratch,
    CONDA_PKGS_DIRS: join(scratch, "pkgs"),
    XDG_CACHE_HOME: scratch,
  };
  try {
    await runInstaller(job, argv, caches);
  } catch (error) {
    await removeAll(prefix);
    throw error;
  } finally {
    await unregister(job.env, prefix);
  }
  await removeAll(scratch);
}
