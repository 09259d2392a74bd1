import { basename, resolve } from "node:path";
import type { Job } from "../../core/job.ts";
import { programsOnPath, runProcess } from "../../core/process.ts";
import { selfArgv, VERSION } from "../../core/runtime.ts";
import type { InstallScope, McpLaunch } from "./hosts.ts";

/** `lex` is also the name of a lexer generator, so the long name comes first. */
const PROGRAM_NAMES = ["local-executor", "lex"] as const;
export const FOLDER_VARIABLES = ["LEX_HOME", "DENO_DIR"];
const VARIABLES = [
  "LEX_HOME",
  "LEX_MODEL",
  "OLLAMA_HOST",
  "XDG_CONFIG_HOME",
  "XDG_DATA_HOME",
  "XDG_CACHE_HOME",
  "HTTPS_PROXY",
  "NO_PROXY",
];

/** A package manager keeps a program in a folder named for its version; the link on PATH outlives an upgrade. */
async function lastingPath(program: string, job: Job): Promise<string> {
  const real = await Deno.realPath(program);
  for (const name of new Set([...PROGRAM_NAMES, basename(program, ".exe")])) {
    for (const found of await programsOnPath(name, job.env)) {
      if (await Deno.realPath(found) === real) return found;
    }
  }
  return program;
}

/** The name under which this version of lex is on PATH. */
export async function nameOnPath({ env, signal }: Job): Promise<string | undefined> {
  for (const name of PROGRAM_NAMES) {
    const [found] = await programsOnPath(name, env);
    const answer = found && await runProcess([found, "--version"], { env, signal, timeoutMs: 30_000 });
    if (answer && answer.stdout.trim() === VERSION) return name;
  }
}

/** A project's files are shared with other machines, so they name the program and no path. */
export async function launchFor(job: Job, scope: InstallScope): Promise<McpLaunch> {
  if (scope === "project") {
    return { command: await nameOnPath(job) ?? PROGRAM_NAMES[0], args: ["mcp"], variables: VARIABLES };
  }
  const [program, ...args] = selfArgv();
  const token = job.config.settings.server_token_env;
  const granted = Object.values(job.config.settings.grants).flatMap(({ env }) => env);
  // An agent started from the desktop has not read the shell's profile.
  const folders = FOLDER_VARIABLES.filter((name) => job.env[name]).map((
    name,
  ) => [name, resolve(job.env[name]!)]);
  return {
    command: await lastingPath(program!, job),
    args: [...args, "mcp"],
    env: folders.length > 0 ? Object.fromEntries(folders) : undefined,
    variables: [...new Set([...VARIABLES, ...token ? [token] : [], ...granted])],
  };
}
