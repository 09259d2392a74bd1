import { z } from "zod";
import { EXIT_CODES, type Status } from "../../core/status.ts";
import { ACCEPT_CHOICES, type Packet } from "../../packet/packet.ts";
import { hashOf } from "../../workspace/change.ts";

export const RECORD_VERSION = 1;
export const MAX_REPAIRS = 2;
export const OUTCOMES = ["accepted", "accepted_with_changes", "rejected", "escalated"] as const;
export const SEVERITIES = ["blocker", "major", "minor"] as const;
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

const ATTEMPT = z.object({
  model: z.string(),
  status,
  tokens,
  /** Spent by the model, and by the tests. */
  modelSeconds: amount,
  testSeconds: amount,
  /** With these and its prompt, the same server writes the reply again. */
  seed: amount.optional(),
  temperature: amount.optional(),
});

const FILE = z.object({
  path,
  added: amount,
  removed: amount,
  /** Hashes of the file when the run read it, and as it was judged. Null: it does not exist. */
  before: hash,
  after: hash,
  mode: mode.optional(),
});

const AUDIT = z.object({
  /** The program that was run, or `verdict` for an answer that was handed in. */
  auditor: z.string(),
  accepted: z.boolean(),
  /** The answer held no verdict: it cost tokens, and decided nothing. */
  unreadable: z.boolean().optional(),
  /** In a run's record: the `changeDigest` of what was judged, and the status that the run had. */
  judged: z.object({ change: z.string(), status }).optional(),
  issues: z.array(z.object({ severity: z.enum(SEVERITIES), text: z.string() })),
  missingTests: texts,
  /** In a run's record: that run's share, when several were audited together. */
  tokens,
});

/** What undo needs besides the original bytes, as apply found it. */
const RESTORE = z.object({
  /** Permission bits of the files that were replaced or removed. */
  modes: z.array(z.object({ path, mode })),
  /** The folders that apply made. */
  folders: z.array(path),
  /** Of a batch: the runs that were applied with it. */
  members: z.array(id),
});

/** What a `fix` or a `sweep` found, and did. */
const SITES = z.object({
  found: amount,
  done: amount,
  by: z.object({ rule: amount, replay: amount, model: amount }),
  left: z.array(
    z.object({
      path: z.string(),
      line: amount,
      rule: z.string().optional(),
      message: z.string(),
      why: z.string(),
    }),
  ),
  /** The work was on failing tests, so `left` starts with the places where their fault most likely is. */
  ofTests: z.boolean().optional(),
  /** Why the change that made them pass is `unproven`. It holds until the files are corrected. */
  doubt: z.string().optional(),
  /** The tool whose own fixes count under `rule`. */
  fixer: z.string().optional(),
  /** The `changeDigest` of the change that `edits.diff` shows. */
  digestOf: z.string().optional(),
});

/** The faults that were planted, and those that the tests do not catch. */
const MUTANTS = z.object({
  total: amount,
  killed_before: amount.optional(),
  killed: amount,
  survivors: z.array(z.object({ path: z.string(), line: amount, was: z.string(), now: z.string() })),
});

const COVER = z.object({
  kept: amount,
  /** Where the model, or the user's `case`, expected something else than the code does. */
  suspects: z.array(z.object({ test: z.string(), got: z.string(), case: z.string().optional() })),
  /** The kept tests that fail on HEAD. */
  regressions: texts,
  /** The test commands, if the packet gave none. */
  inferred: texts.optional(),
});

/** `run.json`. A batch is a run too: its change is the sum of its members' changes. */
export const RUN_RECORD = z.object({
  version: z.literal(RECORD_VERSION),
  id,
  kind: z.enum(["packet", "batch", "agent", "chat", "fix", "sweep", "cover"]),
  /** Of a batch: its runs, in order. */
  members: z.array(id).optional(),
  /** Of a member: its batch. */
  batch: id.optional(),
  /** A person started it at a terminal, and no planner did. Older records do not say. */
  byPerson: z.boolean().optional(),
  startedAt: z.iso.datetime(),
  seconds: amount,
  status,
  /** The cause and the next step, or what there is to say about a success. */
  message: z.string(),
  warnings: texts,
  model: z.string(),
  packet: z.object({
    goal: z.string(),
    files: targets,
    read: targets,
    remove: targets.optional(),
    rewrite: texts.optional(),
    checks: z.object({
      test: texts,
      holdout: texts,
      format: texts,
      cwd: z.string(),
      timeoutSeconds: amount,
      isTimeoutSet: z.boolean().optional(),
      accept: z.enum(ACCEPT_CHOICES).optional(),
    }),

    testAfter: texts,
    pastedCode: pasted,
    pastedTests: pasted,
  }) satisfies z.ZodType<Packet>,
  attempts: z.array(ATTEMPT),
  /** The attempt, counted from 1, whose change is kept. */
  best: amount.optional(),
  repairs: amount,
  files: z.array(FILE),
  /** Hashes of the tests and context that the verdict rests on. */
  watched: z.record(z.string(), z.string().nullable()),
  /** The `treeDigest` of the repository that the verdict was reached on. */
  tree: z.string().optional(),
  tests: z.object({ before: testResult, after: testResult }),
  sites: SITES.optional(),
  cover: COVER.optional(),
  mutants: MUTANTS.optional(),
  applied: z.boolean(),
  /** Whether it was applied, and then taken back. */
  undone: z.boolean().optional(),
  restore: RESTORE.optional(),
  /** Whether the proposed files were corrected by hand. */
  corrected: z.boolean().optional(),
  audits: z.array(AUDIT),
  outcome: z.object({ outcome: z.enum(OUTCOMES), reason: z.string(), at: z.string() }).optional(),
  /** The planner's own count of the tokens that it wrote for this run. */
  plannerTokens: amount.optional(),
  /** The agent's final answer. */
  answer: z.string().optional(),
});

export type RunRecord = Omit<z.infer<typeof RUN_RECORD>, "packet"> & { packet: Packet };
export type AttemptRecord = z.infer<typeof ATTEMPT>;
export type AuditRecord = z.infer<typeof AUDIT>;
export type SitesRecord = z.infer<typeof SITES>;
export type CoverRecord = z.infer<typeof COVER>;
export type MutantsRecord = z.infer<typeof MUTANTS>;
export type Restore = z.infer<typeof RESTORE>;
export type FileHashes = Pick<z.infer<typeof FILE>, "path" | "before" | "after">;
export type Outcome = (typeof OUTCOMES)[number];
export type Severity = (typeof SEVERITIES)[number];

export const mayRepair = ({ kind, repairs }: RunRecord): boolean =>
  kind === "packet" && repairs < MAX_REPAIRS;

export const isAccepted = ({ outcome }: RunRecord): boolean =>
  outcome?.outcome === "accepted" || outcome?.outcome === "accepted_with_changes";

export const changeDigest = ({ files }: { files: FileHashes[] }): string =>
  hashOf(JSON.stringify(files.map(({ path, after }) => [path, after])));

/** The latest verdict on the change as it is now, or on `files` in its place. */
export const standingAudit = (
  record: RunRecord,
  files: FileHashes[] = record.files,
): AuditRecord | undefined =>
  record.audits.findLast((audit) => !audit.unreadable && audit.judged?.change === changeDigest({ files }));
