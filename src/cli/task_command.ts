import { join } from "node:path";
import { type Command, Option, type OptionValues } from "@commander-js/extra-typings";
import { type Auditor, AUDITORS } from "../core/config/review_settings.ts";
import { MAX_ATTEMPTS } from "../core/config/limits.ts";
import { invalid } from "../core/errors.ts";
import { packetFromKeys } from "../packet/keys.ts";
import { packetText } from "../packet/template.ts";
import { presentRun } from "../run/receipt/present.ts";
import type { Run } from "../run/record/run.ts";
import { membersOf } from "../run/record/store.ts";
import { execPackets } from "../tasks/exec/exec.ts";
import type { WrittenPacket } from "../tasks/exec/resolve_packet.ts";
import type { Context } from "./context.ts";
import { repeated, rootOption, wholeNumber } from "./flags.ts";
import { preview } from "./plan_result.ts";

const MAX_JOBS = 64;
const MAX_RUN_SECONDS = 7 * 86400;

/** How any task is run. */
interface RunFlags {
  apply?: boolean;
  root?: string;
  out?: string;
  model?: string;
  server?: string;
  attempts?: number;
  maxSeconds?: number;
  jobs?: number;
  dryRun?: boolean;
  verify: boolean;
  sandbox: boolean;
  audit?: boolean;
  with?: Auditor;
  detach?: boolean;
}

/** The packet keys that `fix`, `sweep` and `cover` all take as flags. */
interface KeyFlags {
  goal?: string;
  test?: string[];
  holdout?: string[];
  format?: string[];
  read?: string[];
  cwd?: string;
  testTimeout?: string;
}

export function withRunFlags<Args extends unknown[], Flags extends OptionValues>(
  command: Command<Args, Flags>,
): Command<Args, Flags & RunFlags> {
  command
    .option("--apply", "write the change to your files if it passes")
    .addOption(rootOption())
    .option("--out <file>", "save the last raw reply")
    .option("--model <tag>", "the executor")
    .option("--server <url>", "an Ollama or OpenAI-compatible server")
    .option("--attempts <n>", "how many times the model may try (default: 3)", wholeNumber(1, MAX_ATTEMPTS))
    .option("--max-seconds <n>", "stop then, and keep what is done", wholeNumber(1, MAX_RUN_SECONDS))
    .option("--jobs <n>", "how many requests the model is sent at once", wholeNumber(1, MAX_JOBS))
    .option("--dry-run", "say what would be done, and do nothing")
    .option("--no-verify", "run no test; the change is only drafted")
    .option("--no-sandbox", "run the tests, and so the model's code, unconfined")
    .option("--audit", "have a strong model review the change")
    .addOption(new Option("--with <auditor>", "the program that audits; implies --audit").choices(AUDITORS))
    .addOption(
      new Option("--detach", "print the run's id at once, and go on in the background").conflicts("out"),
    );
  return command as Command<Args, Flags & RunFlags>;
}

/** The flags of a command that finds the work itself. */
export function withTaskFlags<Args extends unknown[], Flags extends OptionValues>(
  command: Command<Args, Flags>,
): Command<Args, Flags & KeyFlags & RunFlags> {
  command
    .option("--goal <text>", "what to do")
    .option("--test <command>", "a command that runs the tests; may be repeated", repeated)
    .option("--holdout <command>", "tests that the model never sees; may be repeated", repeated)
    .option("--format <command>", "a formatter, run before the tests; may be repeated", repeated)
    .option("--read <paths...>", "more context for the model")
    .option("--cwd <dir>", "where the commands run, from the repository's root")
    .option("--test-timeout <seconds>", "how long each command may take (default: 300)");
  return withRunFlags(command as Command<Args, Flags & KeyFlags>);
}

/** The run has happened by now, so a file that cannot be written must not cost the user its receipt. */
async function saveLastReply(run: Run, path: string): Promise<void> {
  const last = [run, ...await membersOf(run)].findLast(({ record }) => record.attempts.length > 0);
  const reply = await last?.read(join(`attempt-${last.record.attempts.length}`, "reply.md"));
  if (typeof reply !== "string") return;
  await Deno.writeTextFile(path, reply).catch((error) => run.warn(`--out was not written: ${error.message}`));
}

export async function runWritten(context: Context, given: WrittenPacket[], flags: RunFlags): Promise<void> {
  const { model, server, apply, verify, attempts, maxSeconds, jobs } = flags;
  const written = maxSeconds
    ? given.map((each) => ({ ...each, packet: { ...each.packet, maxSeconds } }))
    : given;
  const job = await context.job(flags.root, { model, server, sandbox: flags.sandbox ? undefined : "off" });
  if (flags.dryRun) return context.finish(await preview(job, written));
  const audit = flags.with ?? (flags.audit ? job.config.settings.auditor : undefined);
  if (flags.audit && !audit) {
    throw invalid(
      "--audit needs an auditor",
      `Add --with ${AUDITORS.join("|")}, or run \`lex config set auditor NAME\`.`,
    );
  }
  const start = flags.detach ? (await import("../tasks/exec/detach.ts")).detachPackets : execPackets;
  const run = await start(job, written, { apply, verify, attempts, jobs, audit, json: context.json });
  if (flags.out) await saveLastReply(run, flags.out);
  context.finish(await presentRun(run));
}

/** Runs the packet that a command's own keys and the shared flags spell. `source` names the command in errors. */
export function runTask(
  context: Context,
  source: string,
  own: Record<string, string | string[] | undefined>,
  flags: KeyFlags & RunFlags,
): Promise<void> {
  const { goal = "", test, holdout, format, read, cwd, testTimeout, maxSeconds } = flags;
  const keys = {
    ...own,
    test,
    holdout,
    format,
    read,
    cwd,
    test_timeout: testTimeout,
    max_seconds: maxSeconds?.toString(),
  };
  return runWritten(context, [{
    packet: packetFromKeys(keys, goal, source),
    text: packetText(keys, goal),
    source,
  }], flags);
}
