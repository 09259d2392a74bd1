import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Config } from "../../core/config/load.ts";
import { invalid, LexError, toLexError } from "../../core/errors.ts";
import { ifExists, writeAtomically } from "../../core/files.ts";
import type { Job } from "../../core/job.ts";
import type { Env } from "../../core/platform.ts";
import { startDetached } from "../../core/process.ts";
import { selfArgv } from "../../core/runtime.ts";
import type { Run } from "../../run/record/run.ts";
import { findRun } from "../../run/record/store.ts";
import { type ExecOptions, execPackets } from "./exec.ts";
import type { WrittenPacket } from "./resolve_packet.ts";

const POLL_MS = 25;
const START_PATIENCE_MS = 120_000;

interface Request {
  root: string;
  config: Config;
  byPerson?: boolean;
  written: readonly WrittenPacket[];
  options: Omit<ExecOptions, "onStart">;
}

type Answer = { run: string } | Pick<LexError, "status" | "message" | "fix">;

/** Hands the packets to a process that outlives this one, and returns its run as soon as that has begun. */
export async function detachPackets(
  job: Job,
  written: Request["written"],
  options: Request["options"],
): Promise<Run> {
  const { root, config, byPerson, env, signal } = job;
  const path = join(config.folders.cache, "detached", crypto.randomUUID());
  await writeAtomically(
    path,
    JSON.stringify({ root, config, byPerson, written, options } satisfies Request),
    0o600,
  );
  const hidden = Deno.build.os === "windows" ? [...selfArgv(), "__hidden"] : [];
  await startDetached([...hidden, ...selfArgv(), "__detached", path], { env });
  for (const deadline = Date.now() + START_PATIENCE_MS; Date.now() < deadline;) {
    await sleep(POLL_MS, undefined, { signal });
    const text = await ifExists(Deno.readTextFile(`${path}.answer`));
    if (text === null) continue;
    await Deno.remove(`${path}.answer`);
    const answer: Answer = JSON.parse(text);
    if ("run" in answer) return await findRun(root, answer.run);
    throw new LexError(answer.status, answer.message, answer.fix);
  }
  await ifExists(Deno.remove(path));
  throw invalid("The detached process did not start", "Run it without --detach to see why.");
}

/** The other end of `detachPackets`. */
export async function runDetached(path: string, env: Env, signal: AbortSignal): Promise<void> {
  const { root, config, byPerson, written, options }: Request = JSON.parse(await Deno.readTextFile(path));
  await Deno.remove(path);
  let answered: Promise<void> | undefined;
  const answer = (value: Answer): Promise<void> =>
    answered ??= writeAtomically(`${path}.answer`, JSON.stringify(value));
  try {
    const job = { root, config, byPerson, env, signal, emit: (): void => {} };
    await execPackets(job, written, { ...options, onStart: (run) => answer({ run: run.id }) });
    await answered;
  } catch (error) {
    const { status, message, fix } = toLexError(error);
    await answer({ status, message, fix });
  }
}
