import { explain, invalid } from "../../core/errors.ts";
import { EXIT_CODES } from "../../core/status.ts";
import { plural } from "../../core/text.ts";
import { receiptOf } from "../../run/receipt/receipt.ts";
import type { RunRecord } from "../../run/record/record.ts";
import { pruneRuns } from "../../run/prune.ts";
import { headline } from "../../run/receipt/show.ts";
import type { Run } from "../../run/record/run.ts";
import { listRuns, type RunListing } from "../../run/record/store.ts";
import type { DefineCommand, Result } from "../context.ts";
import { rootOption, wholeNumber } from "../flags.ts";
import { table } from "../output.ts";

const LISTED = 20;
const KEPT_DAYS = 14;

function age(startedAt: string): string {
  const minutes = Math.max(0, (Date.now() - Date.parse(startedAt)) / 60_000);
  if (minutes < 60) return `${Math.floor(minutes)}m ago`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)}h ago` : `${Math.floor(minutes / 1440)}d ago`;
}

function changeOf({ files, members }: RunRecord, byId: ReadonlyMap<string, Run>): string {
  if (!members) return files.length === 1 ? files[0]!.path : plural(files.length, "file");
  const failed = members.filter((id) => EXIT_CODES[byId.get(id)?.record.status ?? "running"] !== 0).length;
  return `batch of ${members.length}${failed > 0 ? `, ${failed} did not pass` : ""}`;
}

function listing({ runs, unreadable }: RunListing, limit: number | undefined): Result {
  const byId = new Map(runs.map((run) => [run.id, run]));
  const whole = runs.filter(({ record }) => !record.batch || !byId.has(record.batch));
  const rows = whole.slice(0, limit ?? LISTED).map(({ id, record }) => [
    id,
    `${record.status}${record.applied ? ", applied" : record.undone ? ", undone" : ""}`,
    age(record.startedAt),
    changeOf(record, byId),
    headline(record, 50),
  ]);
  const text = [
    rows.length > 0 ? table([["Run", "Status", "Started", "Change", "Goal"], ...rows]) : "No runs yet.",
    ...rows.length < whole.length ? [`${whole.length - rows.length} more; see --limit.`] : [],
    ...unreadable.map(({ error }) => explain(error)),
  ].join("\n");
  const entries = runs.slice(0, limit).map(({ record }) => {
    const { kind, startedAt, batch, members, outcome } = record;
    return {
      ...receiptOf(record),
      kind,
      startedAt,
      goal: headline(record, 200),
      batch,
      members,
      outcome: outcome?.outcome ?? null,
      undone: record.undone ?? false,
    };
  });
  return {
    json: {
      runs: entries,
      unreadable: unreadable.map(({ id, error }) => ({ run: id, message: error.message })),
    },
    text,
  };
}

const define: DefineCommand = (command, context) => {
  command.option(
    "--limit <n>",
    `list the newest N (default: ${LISTED}, and all with --json)`,
    wholeNumber(1, 1e9),
  )
    .option("--prune", "remove old runs, which can then not be undone; `lex report` keeps their totals")
    .option(
      "--older-than <days>",
      `what --prune calls old (default: ${KEPT_DAYS}; 0 is all)`,
      wholeNumber(0, 36500),
    )
    .addOption(rootOption())
    .action(async ({ root, limit, prune, olderThan }) => {
      if (!prune && olderThan !== undefined) throw invalid("--older-than goes with --prune", "Add --prune.");
      const job = await context.job(root);
      if (!prune) return context.finish(listing(await listRuns(job.root), limit));
      const days = olderThan ?? KEPT_DAYS;
      const json = await pruneRuns(job.root, days);
      const old = days > 0 ? ` older than ${plural(days, "day")}` : "";
      context.finish({ json, text: `Pruned ${plural(json.pruned.length, "run")}${old}; ${json.kept} kept.` });
    });
};

export default define;
