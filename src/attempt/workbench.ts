import { Confined } from "../core/confined.ts";
import type { Job } from "../core/job.ts";
import { readGrammar } from "../core/runtime.ts";
import { chooseModel, loadChoice } from "../model/choice/choose.ts";
import { hasTests, pathsOf } from "../packet/packet.ts";
import type { Run } from "../run/record/run.ts";
import { fixturesOf } from "../verify/fixtures.ts";
import type { Judge } from "../verify/judge.ts";
import type { FileChange } from "../workspace/change.ts";
import { PathGuard } from "../workspace/guard.ts";
import { grantedReads } from "../workspace/snapshot.ts";
import type { Workbench } from "./attempt.ts";
import type gather from "../context/gather.worker.ts";
import type prepare from "./warm_up.worker.ts";
import { recordModel } from "../run/record/enter.ts";

export interface WorkbenchOptions {
  /** False skips every command. */
  verify?: boolean;
  /** What earlier runs of the batch changed. */
  earlier?: FileChange[];
  slot?: number;
}

/** Gets ready for a run's attempts: the tests run once while the model loads, and then the prompt is built. */
export async function openWorkbench(
  job: Job,
  run: Run,
  options: WorkbenchOptions,
): Promise<Workbench & { judge?: Judge } & AsyncDisposable> {
  const { root, signal } = job;
  const { packet } = run.record;
  const { checks, files: targets } = packet;
  const choice = await chooseModel(job, { model: run.record.model || packet.model });
  recordModel(run, choice.model.name);

  await using held = new AsyncDisposableStack();
  const confined = held.use(new Confined(root, choice.model.endpoint.url));
  const abandon = held.adopt(new AbortController(), (controller) => controller.abort());
  const loading = loadChoice(choice, AbortSignal.any([signal, abandon.signal]));
  loading.catch(() => {});
  // Whatever fails here fails again in `gather`, which reports it.
  const needs = { root, paths: pathsOf(targets), hasTests: hasTests(checks) };
  const prepared = confined.run<typeof prepare>("prepare", needs, { readGrammar }, signal).catch(() => {});

  const earlier = options.earlier ?? [];
  const fixtures = [...await fixturesOf(await PathGuard.open(root), packet), ...earlier];
  let judge: Judge | undefined;
  if (options.verify !== false && (hasTests(checks) || checks.format.length > 0)) {
    judge = held.use(
      await (await import("../verify/judge.ts")).Judge.open(job, {
        checks,
        targets,
        fixtures,
        asked: packet,
      }),
    );
  }
  const baseline = judge && !judge.needsReview ? await judge.baseline() : undefined;
  if (baseline?.log) await run.write("before.log", baseline.log);
  const before = baseline?.result ?? "not_run";

  const { model, warnings } = await loading;
  recordModel(run, model.name);
  const input = {
    root,
    packet,
    fixtures,
    granted: grantedReads(job),
    baseline,
    contextTokens: model.contextTokens,
  };
  await prepared;
  const brief = await confined.run<typeof gather>("gather", input, { readGrammar }, signal);
  for (const message of [...warnings, ...baseline?.warnings ?? [], ...brief.warnings]) run.warn(message);

  const owned = held.move();
  const slot = options.slot ?? 0;
  return {
    job,
    run,
    model,
    confined,
    brief,
    judge,
    before,
    slot,
    [Symbol.asyncDispose]: () => owned.disposeAsync(),
  };
}
