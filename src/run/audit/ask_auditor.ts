import { join } from "node:path";
import type { Auditor } from "../../core/config/review_settings.ts";
import { invalid, LexError } from "../../core/errors.ts";
import { scratchFolder } from "../../core/files.ts";
import type { Job } from "../../core/job.ts";
import { parseJson } from "../../core/json.ts";
import { findProgram, runProcess } from "../../core/process.ts";
import { clip, stripAnsi } from "../../core/text.ts";
import type { Usage } from "../../model/model.ts";
import { AUDITOR_PROGRAMS, type AuditorOutput } from "./auditors.ts";

const BY_HAND = "or give `lex audit RUN --print` to a fresh chat and hand its answer to `--verdict`";

/** The auditor's program. Call it before any long work, so that a missing one costs nothing. */
export async function findAuditor(job: Job, auditor: Auditor): Promise<string> {
  const { commands } = AUDITOR_PROGRAMS[auditor];
  for (const command of commands) {
    const program = await findProgram(command, job.env);
    if (program) return program;
  }
  throw invalid(
    `The auditor ${auditor} is not installed: no \`${commands[0]}\` on PATH`,
    `Install it, ${BY_HAND}.`,
  );
}

/** One JSON value, perhaps after a notice, or one on each line. */
function jsonValues(stdout: string): unknown[] {
  const parse = (text: string): unknown[] => [parseJson(text)].filter((value) => value instanceof Object);
  const whole = parse(stdout.slice(Math.max(0, stdout.search(/^[{[]/m))));
  return whole.length > 0 ? whole : stdout.split("\n").flatMap(parse);
}

/**
 * Runs the auditor in an empty folder. So it starts with no memory of the project, is not led to its secrets,
 * and loads none of the hooks, servers or instructions that a repository can hold.
 */
export async function askAuditor(
  job: Job,
  auditor: Auditor,
  prompt: string,
): Promise<{ answer: string; tokens?: Usage }> {
  const { args, files = {}, read } = AUDITOR_PROGRAMS[auditor];
  const { auditor_model, audit_timeout_seconds } = job.config.settings;
  // A model's name means nothing to another maker's program.
  const model = (job.config.settings.auditor ?? auditor) === auditor ? auditor_model : undefined;
  const program = await findAuditor(job, auditor);
  await using scratch = await scratchFolder("audit");
  const folder = scratch.path;
  for (const [name, text] of Object.entries(files)) await Deno.writeTextFile(join(folder, name), text);

  job.emit({ type: "auditing", auditor });
  const result = await runProcess([program, ...args(model)], {
    cwd: folder,
    env: { ...job.env, PWD: folder },
    input: prompt,
    timeoutMs: audit_timeout_seconds * 1000,
    signal: job.signal,
  });
  if (result.timedOut) {
    throw new LexError(
      "server_error",
      `The auditor ${auditor} gave no answer within ${audit_timeout_seconds} seconds`,
      `Check that it can reach the network from here, raise audit_timeout_seconds, ${BY_HAND}.`,
    );
  }
  const values = jsonValues(result.stdout);
  const output: AuditorOutput = read && values.length > 0 ? read(values) : { answer: result.stdout };
  if (result.code !== 0 || output.failure !== undefined) {
    const cause = output.failure ?? (stripAnsi(result.output).trim() || `exit code ${result.code}`);
    throw new LexError(
      "server_error",
      `The auditor ${auditor} failed: ${clip(cause, 500)}`,
      `Check that it is signed in and up to date, ${BY_HAND}.`,
    );
  }
  return { answer: output.answer ?? "", tokens: output.tokens };
}
