import { z } from "zod";
import { invalid, LexError } from "../../core/errors.ts";
import { EXIT_CODES, type Status } from "../../core/status.ts";
import { clip } from "../../core/text.ts";
import { OUTCOMES, RECORD_VERSION, type RunRecord, SEVERITIES } from "./record.ts";

export const RUN_ID = /^[a-z0-9]{1,32}$/;

const id = z.string().regex(RUN_ID);
const amount = z.number().nonnegative();
const texts = z.array(z.string());
const status = z.enum(Object.keys(EXIT_CODES) as Status[]);
const testResult = z.enum(["passed", "failed", "not_run"]);
const tokens = z.object({ prompt: amount, output: amount });
const hash = z.string().regex(/^[0-9a-f]{64}$/).nullable();
const mode = z.int().min(0).max(0o177777);
/** These are joined to the run's own folder too, where the path guard does not look. */
const path = z.string().refine(
  (text) => text.split(/[/\\]/).every((name) => !["", ".", ".."].includes(name)),
  "not a path from the root",
);
const targets = z.array(z.object({
  path: z.string(),
  symbol: z.string().optional(),
  lines: z.tuple([z.int(), z.int()]).optional(),
}));
const pasted = z.array(z.object({ path: z.string(), text: z.string() }));

const RECORD = z.object({
  version: z.literal(RECORD_VERSION),
  id,
  kind: z.enum(["packet", "batch", "agent", "chat"]),
  members: z.array(id).optional(),
  batch: id.optional(),
  startedAt: z.iso.datetime(),
  seconds: amount,
  status,
  message: z.string(),
  warnings: texts,
  model: z.string(),
  packet: z.object({
    goal: z.string(),
    files: targets,
    read: targets,
    remove: targets.optional(),
    rewrite: texts.optional(),
    checks: z.object({ test: texts, holdout: texts, format: texts, cwd: z.string(), timeoutSeconds: amount }),
    testAfter: texts,
    pastedCode: pasted,
    pastedTests: pasted,
  }),
  attempts: z.array(
    z.object({ model: z.string(), status, tokens, modelSeconds: amount, testSeconds: amount }),
  ),
  best: amount.optional(),
  repairs: amount,
  files: z.array(
    z.object({ path, added: amount, removed: amount, before: hash, after: hash, mode: mode.optional() }),
  ),
  watched: z.record(z.string(), z.string().nullable()),
  tests: z.object({ before: testResult, after: testResult }),
  applied: z.boolean(),
  restore: z.object({
    modes: z.array(z.object({ path, mode })),
    folders: z.array(path),
    members: z.array(id),
  })
    .optional(),
  corrected: z.boolean().optional(),
  audits: z.array(z.object({
    auditor: z.string(),
    accepted: z.boolean(),
    unreadable: z.boolean().optional(),
    judged: z.object({ change: z.string(), status }).optional(),
    issues: z.array(z.object({ severity: z.enum(SEVERITIES), text: z.string() })),
    missingTests: texts,
    tokens,
  })),
  outcome: z.object({
    outcome: z.enum(OUTCOMES),
    reason: z.string(),
    at: z.string(),
  }).optional(),
  plannerTokens: amount.optional(),
  answer: z.string().optional(),
}) satisfies z.ZodType<RunRecord>;

export const damagedRun = (run: string, why: string): LexError =>
  invalid(`Run ${run} is damaged: ${why}`, `Run its packet again, and remove .lex/runs/${run}.`);

/** Checks the text of a `run.json`, which may be damaged, or have come with a cloned repository. */
export function parseRecord(text: string, run: string): RunRecord {
  let value: { version?: unknown } | null;
  try {
    value = JSON.parse(text);
  } catch {
    throw damagedRun(run, "run.json is not JSON");
  }
  if (typeof value?.version === "number" && value.version > RECORD_VERSION) {
    const message = `Run ${run} was recorded by a newer lex (format ${value.version})`;
    throw new LexError("invalid", message, "Upgrade lex.", "newer_format");
  }
  const { data, error } = RECORD.safeParse(value);
  if (error) {
    const [issue] = error.issues;
    throw damagedRun(run, clip(`run.json, ${issue!.path.join(".") || "top level"}: ${issue!.message}`, 200));
  }
  if (data.id !== run) throw damagedRun(run, `run.json belongs to run ${data.id}`);
  // The value as read, so that keys which a later lex added survive a save.
  return value as RunRecord;
}
