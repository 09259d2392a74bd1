import assert from "node:assert/strict";
import { join } from "node:path";
import { reportText } from "../../../src/cli/report_text.ts";
import { applyRun } from "../../../src/run/apply/apply.ts";
import { takeVerdict } from "../../../src/run/audit/audit.ts";
import { chargePlanner } from "../../../src/run/cost/ledger.ts";
import { buildReport, savingsLine } from "../../../src/run/cost/report.ts";
import { keepTotals, tallyOf } from "../../../src/run/cost/tally.ts";
import { tooSmallNote } from "../../../src/run/cost/worth.ts";
import { rememberRepository } from "../../../src/run/record/repositories.ts";
import { finishRun } from "../../../src/run/finish.ts";
import { pruneRuns } from "../../../src/run/prune.ts";
import { runIds } from "../../../src/run/record/store.ts";
import { undoRun } from "../../../src/run/apply/undo.ts";
import { Project } from "../../support/project.ts";
import { attempt, storeBatch, storeRun } from "../../support/runs.ts";

const tokens = (count: number) => "word ".repeat(count);
const ACCEPTED = { outcome: "accepted", reason: "" } as const;

/** One accepted run of 5,000 tokens that took two turns, and one that failed. */
async function twoRuns(project: Project) {
  const good = await storeRun(project, { "a.txt": tokens(5000) }, {
    attempts: [attempt("failed"), attempt("verified")],
  });
  const bad = await storeRun(project, { "b.txt": tokens(9000) }, {
    status: "failed",
    attempts: [attempt("failed")],
  });
  await chargePlanner({}, good, { written: tokens(100), read: tokens(60) });
  await chargePlanner({}, good, { read: tokens(40) });
  await chargePlanner({}, bad, { written: tokens(200), read: tokens(400) });
  await finishRun(good, ACCEPTED);
  return { good, bad };
}

Deno.test("the account prices input, output and turns apart, and spares only what was accepted", async () => {
  await using project = await Project.create();
  await twoRuns(project);
  const { planner } = await buildReport(await project.job({ watts: 100, tariff: 0.3 }));
  assert.deepEqual(
    planner.spent.map(({ usd }) => usd),
    [300 * 20, 500 * 4, 2 * 100_000 * 0.2, 0].map((usd) => usd / 1e6),
  );
  assert.equal(planner.spared.usd, 0.1);
  // 72 seconds at 100 W are 0.002 kWh.
  assert.deepEqual(planner.net, { tokens: 2600, usd: 0.0514, electricityUsd: 0.0006 });
});

Deno.test("the net is negative when nothing was accepted, or it was undone", async () => {
  await using project = await Project.create();
  const [job, { good }] = [await project.job(), await twoRuns(project)];
  await applyRun(job, good);
  await undoRun(job, good);
  const report = await buildReport(job);
  assert.equal(savingsLine(report), "2 runs, 0 accepted; estimated net: -$0.0680, a loss.");
  assert.match(reportText(report), /Electricity: not counted[^]*This is an estimate/);
});

Deno.test("a subscription is shown as allowance, with no cash", async () => {
  await using project = await Project.create();
  await twoRuns(project);
  const report = await buildReport(await project.job({ subscription: true }));
  assert.deepEqual(report.planner.net, { tokens: 2600, usd: null, electricityUsd: null });
  assert.match(reportText(report), /2,600 output tokens' worth of allowance saved/);
  assert.doesNotMatch(reportText(report), /\$/);
});

Deno.test("the user's prices and own count of tokens replace lex's", async () => {
  await using project = await Project.create();
  await finishRun((await twoRuns(project)).bad, { outcome: "escalated", reason: "", plannerTokens: 900 });
  await project.configure(
    "planner_model: mine\nprices: {mine: {input: 1, output: 2, cached: 0, date: 2027-01-02}}",
  );
  const { planner } = await buildReport(await project.job());
  assert.deepEqual([planner.price.date, planner.spent[0]!.output, planner.net.usd], [
    "2027-01-02",
    1000,
    0.0075,
  ]);
  await assert.rejects(buildReport(await project.job({ planner_model: "constructor" })), /no price for/);
});

Deno.test("pass rates are per model, over the runs that tests judged", async () => {
  await using project = await Project.create();
  await twoRuns(project);
  await storeRun(project, {});
  await storeRun(project, {}, { status: "rejected" });
  await storeRun(project, {}, { status: "drafted", attempts: [attempt("drafted")] });
  await storeRun(project, {}, { status: "server_error", attempts: [] });
  await storeRun(project, {}, { model: "big:9b", corrected: true, attempts: [attempt("failed")] });
  await (await storeRun(project, {})).write("run.json", "{");
  const { models, unreadable } = await buildReport(await project.job());
  assert.deepEqual(
    models.map((work) => [work.model, work.runs, work.judged, work.firstAttemptPassRate, work.finalPassRate]),
    [
      ["small:1b", 6, 4, 0.5, 0.75],
      ["big:9b", 1, 1, 0, 0],
    ],
  );
  assert.deepEqual([models[0]!.tokens, models[0]!.tokensPerSecond, unreadable], [
    { prompt: 3000, output: 600 },
    5,
    1,
  ]);
});

Deno.test("a batch counts as its members, and its one audit counts once", async () => {
  await using project = await Project.create();
  const batch = await storeBatch(project, [
    await storeRun(project, { a: tokens(70) }),
    await storeRun(project, { b: tokens(30) }),
  ]);
  await chargePlanner({}, batch, { written: tokens(10) });
  const audit = await takeVerdict([batch], "VERDICT: ACCEPT");
  await applyRun(await project.job(), batch);
  const { runs, accepted, planner } = await buildReport(await project.job());
  assert.deepEqual([runs, accepted, planner.extraTurns], [2, 2, 0]);
  assert.deepEqual([planner.spared.output, planner.spent[3]!.input], [100, audit.tokens.prompt]);
});

Deno.test("an accepted change is charged for an audit, even if none is on record", async () => {
  await using project = await Project.create();
  await finishRun(await storeRun(project, { a: tokens(1000) }, { byPerson: false }), ACCEPTED);
  const { input } = (await buildReport(await project.job())).planner.spent[4];
  assert.ok(input > 1600 && input < 1700, `${input}`);
});

for (const [rule, reading, turns] of [[0, 40, 2], [2, 20, 2], [4, 0, 0]]) {
  Deno.test(`a sweep of 4 sites, ${rule} by a rule, spares reading ${reading} tokens and ${turns} turns`, async () => {
    await using project = await Project.create({ a: `${tokens(40).trim()}\n` });
    const sites = { found: 4, done: 4, by: { rule, replay: 0, model: 4 - rule }, left: [] };
    await finishRun(await storeRun(project, { a: "new\n" }, { kind: "sweep", sites }), ACCEPTED);
    const [read, turned] = (await buildReport(await project.job())).planner.alsoSpared;
    assert.deepEqual([read?.input ?? 0, turned?.cached ?? 0], [reading, turns * 100_000]);
  });
}

Deno.test("a person at a terminal is not billed as a planner", async () => {
  await using project = await Project.create();
  const run = await storeRun(project, { a: tokens(5) }, { byPerson: true });
  await finishRun(run, ACCEPTED);
  const alone = reportText(await buildReport(await project.job()));
  assert.match(alone, /You started 1 run yourself/);
  assert.doesNotMatch(alone, /\$|loss/);
  await chargePlanner({ byPerson: true }, (await twoRuns(project)).good, { read: tokens(500) });
  assert.equal((await buildReport(await project.job())).planner.net.tokens, 2600);
});

Deno.test("lines written by hand are not counted as spared", async () => {
  await using project = await Project.create();
  const run = await storeRun(project, { a: `${tokens(10)}\nby ${tokens(50)}\n` }, { corrected: true });
  await run.write(join("attempt-1", "reply.md"), `Here:\n${tokens(10)}\n`);
  await applyRun(await project.job(), run);
  assert.equal(run.record.outcome?.outcome, "accepted_with_changes");
  assert.equal((await buildReport(await project.job())).planner.spared.output, 10);
});

Deno.test("pruning removes old runs that nobody holds, and leaves the report as it was", async () => {
  await using project = await Project.create();
  const { good, bad } = await twoRuns(project);
  const old = { startedAt: "2020-01-01T00:00:00.000Z" };
  const [gone, busy] = [await storeRun(project, {}, old), await storeRun(project, {}, old)];
  const job = await project.job();
  const before = await buildReport(job);
  {
    using _held = await busy.hold();
    assert.deepEqual(await pruneRuns(project.root, 14), { pruned: [gone.id], kept: 3 });
  }
  // As after a prune that died between keeping the totals and removing the runs.
  await keepTotals(project.root, await Promise.all([good, bad].map(tallyOf)));
  assert.deepEqual(await buildReport(job), before);
  await pruneRuns(project.root, 0);
  assert.deepEqual([await runIds(project.root), await buildReport(job)], [[], before]);
});

Deno.test("--all adds up the repositories that lex has run in, and skips one that is gone", async () => {
  await using project = await Project.create();
  await using other = await Project.create();
  await twoRuns(project);
  await storeRun(other, {});
  const job = await project.job();
  for (const root of [project.root, other.root, join(other.home, "gone")]) {
    await rememberRepository(job.config.folders, root);
  }
  const { runs, repositories } = await buildReport(job, { all: true });
  assert.deepEqual([runs, repositories, (await buildReport(job)).runs], [3, [project.root, other.root], 2]);
});

Deno.test("a change is too small when it is shorter than its packet and receipt", async () => {
  await using project = await Project.create();
  const { config } = await project.job();
  assert.match(
    tooSmallNote(config, { packetTokens: 100, changeTokens: 111 }) ?? "",
    /yourself would have been cheaper.*112/,
  );
  assert.equal(tooSmallNote(config, { packetTokens: 100, changeTokens: 112 }), undefined);
});
