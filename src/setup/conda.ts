import { join } from "node:path";
import { invalid } from "../core/errors.ts";
import { ifExists, writeAtomically } from "../core/files.ts";
import type { Job } from "../core/job.ts";
import type { Env } from "../core/platform.ts";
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

/** Installs one package from conda-forge into `prefix`, without root and without touching the user's environments. */
export async function condaInstall(job: Job, conda: string, spec: string, prefix: string): Promise<void> {
  const scratch = join(downloadsFolder(job.config.folders), "conda");
  const settings = join(scratch, "mambarc");
  await writeAtomically(settings, "register_envs: false\n");
  await ifExists(Deno.remove(prefix, { recursive: true }));
  try {
    await runInstaller(job, [
      conda,
      "create",
      "-q",
      "-y",
      "-p",
      prefix,
      "--override-channels",
      "-c",
      "conda-forge",
      spec,
    ], {
      MAMBA_ROOT_PREFIX: scratch,
      MAMBARC: settings,
      CONDA_PKGS_DIRS: join(scratch, "pkgs"),
      CONDA_REGISTER_ENVS: "false",
      XDG_CACHE_HOME: scratch,
    });
  } catch (error) {
    await ifExists(Deno.remove(prefix, { recursive: true }));
    throw error;
  }
  await Deno.remove(scratch, { recursive: true });
}
