import { join } from "node:path";
import { Option } from "@commander-js/extra-typings";
import { AUDITORS } from "../../core/config/review_settings.ts";
import { MAX_ATTEMPTS } from "../../core/config/settings.ts";
import { invalid } from "../../core/errors.ts";
import { execPackets } from "../../tasks/exec/exec.ts";
import { presentRun } from "../../run/receipt/present.ts";
import type { Run } from "../../run/record/run.ts";
import { membersOf } from "../../run/record/store.ts";
import type { DefineCommand } from "../context.ts";
import { repeated, rootOption, wholeNumber } from "../flags.ts";
import { planResult } from "../plan_result.ts";
import { readPackets } from "../read_packets.ts";

const MAX_JOBS = 64;

/** The run has happened by now, so a file that cannot be written must not cost the user its receipt. */
async function saveLastReply(run: Run, path: string): Promise<void> {
  const last = [run, ...await membersOf(run)].findLast(({ record }) => record.attempts.length > 0);
  const reply = await last?.read(join(`attempt-${last.record.attempts.length}`, "reply.md"));
  if (typeof reply !== "string") return;
  await Deno.writeTextFile(path, reply).catch((error) => run.warn(`--out was not written: ${error.message}`));
}

const define: DefineCommand = (command, context) =>
  command
    .argument("[packets...]", "packet files; `-` is stdin")
    .option("--packet <file>", "a packet file, as an argument would name it", repeated)
    .option("--goal <text>", "what to do, in place of a packet")
    .option("--file <paths...>", "with --goal: all that may change")
    .option("--test <command>", "with --goal: a command that must pass; may be repeated", repeated)
    .option("--read <paths...>", "with --goal: more context")
    .option("--remove <targets...>", "with --goal: what may disappear, such as a.py#old")
    .option("--rewrite <paths...>", "with --goal: files that may be replaced whole")
    .option("--apply", "write a verified or drafted change to your files")
    .addOption(rootOption())
    .option("--out <file>", "save the last raw reply")
    .option("--model <tag>", "the executor")
    .option("--server <url>", "an Ollama or OpenAI-compatible server")
    .option("--attempts <n>", "how many times the model may try (default: 3)", wholeNumber(1, MAX_ATTEMPTS))
    .option("--jobs <n>", "how many independent runs of a batch go at once", wholeNumber(1, MAX_JOBS))
    .option("--dry-run", "print the prompt and its size, and do nothing")
    .option("--no-verify", "run no command; the change is only drafted")
    .option("--no-sandbox", "run the tests, and so the model's code, unconfined")
    .option("--audit", "have a strong model review the change, and feed a rejection back")
    .addOption(new Option("--with <auditor>", "the program that audits; implies --audit").choices(AUDITORS))
    .addOption(
      new Option("--detach", "print the run's id at once, and go on in the background").conflicts("out"),
    )
    .action(async (paths, flags) => {
      const written = await readPackets([...flags.packet ?? [], ...paths], flags, context.signal);
      const { model, server, apply, verify, attempts, jobs } = flags;
      const job = await context.job(flags.root, {
        model,
        server,
        sandbox: flags.sandbox ? undefined : "off",
      });
      if (flags.dryRun) {
        const { planPackets } = await import("../../tasks/exec/dry_run.ts");
        return context.finish(planResult(await planPackets(job, written), written, { withPrompt: true }));
      }
      const audit = flags.with ?? (flags.audit && job.config.settings.auditor);
      if (flags.audit && !audit) {
        throw invalid(
          "--audit needs an auditor",
          `Add --with ${AUDITORS.join("|")}, or run \`lex config set auditor NAME\`.`,
        );
      }
      const start = flags.detach ? (await import("../../tasks/exec/detach.ts")).detachPackets : execPackets;
      const run = await start(job, written, { apply, verify, attempts, jobs, audit, json: context.json });
      if (flags.out) await saveLastReply(run, flags.out);
      context.finish(await presentRun(run));
    });

export default define;
