import type { Job } from "../../core/job.ts";
import type { FixOrder, Packet } from "../../packet/packet.ts";
import { recordEnding } from "../../run/record/enter.ts";
import type { Run } from "../../run/record/run.ts";
import { Inspector } from "../../verify/findings/inspector.ts";
import type { SitesOutcome } from "../sites/host.ts";
import { previewSites } from "../sites/preview.ts";
import { findSites, SiteRun } from "../sites/site_run.ts";
import type { OrderedTask, TaskOptions } from "../task.ts";
import { mendTests, previewTests } from "./failing_tests/mend_tests.ts";
import type { FixHost } from "./hunt.ts";

const PASSES = "The command passes.";

const inspectorFor = (job: Job, { order, checks }: Packet): Promise<Inspector> =>
  Inspector.open(job, (order as FixOrder).command, checks);

const lent = (inspector: Inspector): FixHost => ({
  shape: () => ({ hasStages: inspector.hasStages, onlyTests: inspector.onlyTests }),
  inspect: (changes) => inspector.inspect(changes),
  fix: (changes, request) => inspector.fix(changes, request),
});

/** Concludes the run, unless all that is left is failing tests. Then it gives the work so far. */
async function mendFindings(
  job: Job,
  run: Run,
  options: TaskOptions,
): Promise<{ earlier?: SitesOutcome } | undefined> {
  await using inspector = await inspectorFor(job, run.record.packet);
  if ((await inspector.first()).failsTests) return {};
  await using sites = new SiteRun(job, run, options);
  const outcome = await sites.work("fix", lent(inspector));
  if ((await inspector.inspect(outcome.changes)).failsTests && !outcome.stopped) return { earlier: outcome };
  await sites.conclude(outcome, outcome.sites.found === 0 ? [PASSES] : []);
  if (run.record.status !== "verified") return;
  // A later step of the command may fail with nothing to locate, and a formatter may have changed the files since.
  const { passed, failure, findings: [finding] } = await inspector.inspect(await run.changes());
  if (passed) return;
  const cause = failure ?? `${finding!.path}:${finding!.line} ${finding!.message}`;
  recordEnding(run, {
    status: "partial",
    message: `${run.record.message} The command still fails: ${cause}`,
  });
}

const fix: OrderedTask = {
  async run(job, run, options) {
    const rest = await mendFindings(job, run, options);
    if (rest) await mendTests(job, run, options, rest.earlier);
  },
  async preview(job, packet) {
    await using held = new AsyncDisposableStack();
    const inspector = held.use(await inspectorFor(job, packet));
    const { passed, failsTests } = await inspector.first();
    if (failsTests) return await held.disposeAsync().then(() => previewTests(job, packet));
    const preview = await previewSites(
      job,
      packet,
      await findSites(job, packet, "fix", lent(inspector)),
      "finding",
    );
    return passed ? { ...preview, text: PASSES } : preview;
  },
};

export default fix;
