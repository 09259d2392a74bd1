import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { hostAndPort, isLoopback } from "../../core/config/address.ts";
import type { Folders } from "../../core/config/folders.ts";
import { invalid, messageOf } from "../../core/errors.ts";
import { ifExists, writeAtomically } from "../../core/files.ts";
import type { Job } from "../../core/job.ts";
import { lock } from "../../core/lock.ts";
import { homeFolder } from "../../core/platform.ts";
import { killTree, runProcess, startDetached } from "../../core/process.ts";
import { clip } from "../../core/text.ts";
import { serverError } from "../errors.ts";
import type { Endpoint } from "../model.ts";
import { versionAt } from "./ollama.ts";

const ANSWER_MS = 5000;
const START_MS = 120_000;
const POLL_MS = 100;
const TUNING = /^(OLLAMA|LLAMA_ARG)_(?!HOST$|.*(KEY|TOKEN))/;
/**
 * From 0.30, Ollama's runner keeps earlier prompts in up to 8 GiB of RAM, which no estimate of a model's fit
 * counts, and the many prompts of a sweep fill it. The latest prompt stays cached whatever this is.
 */
const PROMPT_CACHE_MIB = 512;

/** The Ollama that lex started, and starts again when it finds it dead. */
export interface ManagedServer {
  version: 1;
  program: string;
  url: string;
  /** The user's OLLAMA_* and LLAMA_ARG_* variables at the first start, so that a restart finds the same models. */
  variables: Record<string, string | undefined>;
  pid: number;
  birth?: string;
}

export const serverFolder = (folders: Folders): string => join(folders.data, "server");
const recordPath = (folders: Folders): string => join(serverFolder(folders), "server.json");

export async function managedServer(folders: Folders): Promise<ManagedServer | undefined> {
  const record = await Deno.readTextFile(recordPath(folders)).then(JSON.parse).catch(() => null);
  return record?.version === 1 ? record : undefined;
}

/** The version of the Ollama at `url`, or undefined when none answers. */
export const ollamaVersion = (url: string, signal: AbortSignal): Promise<string | undefined> =>
  versionAt({ api: "ollama", url }, signal, ANSWER_MS).catch(() => void signal.throwIfAborted());

/** Whether an Ollama started here could answer at `url`. */
export function canServeAt(url: string): boolean {
  const { protocol, hostname, pathname } = new URL(url);
  return protocol === "http:" && isLoopback(hostname) && pathname === "/";
}

/** What tells a living process from a later one with the same pid, as after a reboot. */
async function birthOf({ env }: Job, pid: number): Promise<string | undefined> {
  const ask = async (...argv: string[]): Promise<string> => (await runProcess(argv, { env })).stdout.trim();
  if (Deno.build.os === "windows") {
    return /^"ollama[^"]*"/i.exec(await ask("tasklist", "/FI", `PID eq ${pid}`, "/NH", "/FO", "CSV"))?.[0];
  }
  if (Deno.build.os !== "linux") {
    const query = ["/usr/bin/env", "TZ=UTC", "LC_ALL=C", "/bin/ps", "-p", String(pid), "-o", "stat=,lstart="];
    return /^[^Z\s]\S*\s+(.+)/.exec(await ask(...query))?.[1];
  }
  const read = (path: string): Promise<string> => Deno.readTextFile(path).catch(() => "");
  const [state, ...fields] = (await read(`/proc/${pid}/stat`)).replace(/^.*\) /s, "").split(" ");
  const startTicks = fields[18];
  if (!startTicks || state === "Z") return undefined;
  return `${(await read("/proc/sys/kernel/random/boot_id")).trim()} ${startTicks}`;
}

const isAlive = async (job: Job, { pid, birth }: ManagedServer): Promise<boolean> =>
  birth !== undefined && birth === await birthOf(job, pid);

async function waitUntilUp(job: Job, server: ManagedServer, logPath: string): Promise<void> {
  for (const deadline = Date.now() + START_MS; Date.now() < deadline;) {
    if (await ollamaVersion(server.url, job.signal)) return;
    if (!await isAlive(job, server)) break;
    await sleep(POLL_MS, undefined, { signal: job.signal });
  }
  if (await isAlive(job, server)) killTree(server.pid);
  const lastLine = (await Deno.readTextFile(logPath)).trim().split("\n").at(-1) || "it printed nothing";
  throw serverError(
    "server_down",
    `Ollama did not start at ${server.url}: ${clip(lastLine, 200)}`,
    `See ${logPath}. If the port is taken, run \`lex setup --ollama-url 127.0.0.1:PORT\`.`,
  );
}

/** Starts `program` on loopback with cloud models off, unless an Ollama already answers at `url`. */
export async function startServer(job: Job, program: string, url: string): Promise<void> {
  if (!canServeAt(url)) {
    throw invalid(`lex starts Ollama on loopback only, not at ${url}`, "Start that server yourself.");
  }
  const { folders } = job.config;
  using _lock = await lock(join(folders.cache, "locks", "server"), job.signal);
  if (await ollamaVersion(url, job.signal)) return;
  const earlier = await managedServer(folders);
  const alive = earlier !== undefined && await isAlive(job, earlier);
  const logPath = join(serverFolder(folders), "ollama.log");
  if (alive && earlier.url === url) return await waitUntilUp(job, earlier, logPath);
  if (alive) killTree(earlier.pid);

  const tuning = Object.entries(job.env).filter(([name]) => TUNING.test(name));
  const variables = { ...earlier?.variables, ...Object.fromEntries(tuning) };
  const env = {
    ...job.env,
    HOME: homeFolder(job.env) ?? folders.data,
    // Before 0.30, the older of Ollama's two engines splits the text of an imported model wrongly.
    OLLAMA_NEW_ENGINE: "1",
    LLAMA_ARG_CACHE_RAM: String(PROMPT_CACHE_MIB),
    ...variables,
    OLLAMA_HOST: hostAndPort(url),
    OLLAMA_NO_CLOUD: "1",
  };
  await writeAtomically(logPath, "");
  const pid = await startDetached([program, "serve"], { env, cwd: serverFolder(folders), logPath })
    .catch((error) => {
      throw serverError("server_down", `${program} cannot start: ${messageOf(error)}`, "Run `lex setup`.");
    });
  const server: ManagedServer = { version: 1, program, url, variables, pid, birth: await birthOf(job, pid) };
  await writeAtomically(recordPath(folders), JSON.stringify(server, null, 2) + "\n", 0o600);
  await waitUntilUp(job, server, logPath);
}

/** Starts the Ollama that setup manages, if that is the dead one. Says whether it now answers. */
export async function reviveServer(job: Job, endpoint: Endpoint): Promise<boolean> {
  const server = await managedServer(job.config.folders);
  if (server?.url !== endpoint.url) return false;
  if (!await ifExists(Deno.stat(server.program))) return false;
  job.emit({ type: "setup_step", message: `Starting Ollama at ${server.url}` });
  await startServer(job, server.program, server.url);
  return true;
}

/** Ends the Ollama that lex started, and no other. Says whether it was running. */
export async function stopServer(job: Job): Promise<boolean> {
  const server = await managedServer(job.config.folders);
  if (!server || !await isAlive(job, server)) return false;
  killTree(server.pid);
  while (await isAlive(job, server)) await sleep(POLL_MS, undefined, { signal: job.signal });
  return true;
}
