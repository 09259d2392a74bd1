import { join } from "node:path";
import { LexError } from "../../core/errors.ts";
import type { Job } from "../../core/job.ts";
import { chooseModel } from "../../model/choice/choose.ts";
import { type Measured, saveMeasured } from "../../model/choice/measured.ts";
import type { Model } from "../../model/model.ts";
import { packetFromKeys } from "../../packet/keys.ts";
import { execPackets } from "../../tasks/exec/exec.ts";
import { scratchRepository } from "../../run/record/repositories.ts";
import { measureReading, measureSpeed } from "../models/measure.ts";
import { type Exercise, EXERCISES } from "./exercises.ts";
import { solves } from "./try_answer.ts";

export interface Benched extends Measured {
  model: string;
  /** The exercises that it did not solve. */
  failed: string[];
}

/** One attempt, with the prompt and the edit of a real run, in a folder of its own. */
async function attempt(job: Job, model: Model, exercise: Exercise): Promise<boolean> {
  const { name, goal, code } = exercise;
  await using scratch = await scratchRepository(job.config.folders, "bench");
  const { root } = scratch;
  const path = join(root, `${name}.js`);
  await Deno.writeTextFile(path, code);
  const packet = packetFromKeys({ files: `${name}.js#${name}`, model: model.name }, goal, name);
  const quiet: Job = {
    ...job,
    root,
    emit: (event) => ["generating", "waiting"].includes(event.type) && job.emit(event),
  };
  const { record } = await execPackets(quiet, [{ packet, text: goal }], { apply: true, attempts: 1 });
  job.signal.throwIfAborted();
  if (record.status === "server_error" || record.status === "invalid") {
    throw new LexError(record.status, record.message, `Nothing was saved for ${model.name}.`);
  }
  return record.applied && await solves(job, exercise, await Deno.readTextFile(path));
}

async function benchModel(job: Job, model: Model): Promise<Benched> {
  const tokensPerSecond = await measureSpeed(job, model) ?? null;
  const readTokensPerSecond = await measureReading(job, model) ?? null;
  const failed: string[] = [];
  for (const [index, exercise] of EXERCISES.entries()) {
    const passed = await attempt(job, model, exercise);
    if (!passed) failed.push(exercise.name);
    const message = `${index + 1} of ${EXERCISES.length}: ${exercise.name} ${passed ? "passed" : "failed"}`;
    job.emit({ type: "setup_step", message });
  }
  const measured = {
    tokensPerSecond,
    readTokensPerSecond,
    passed: EXERCISES.length - failed.length,
    tasks: EXERCISES.length,
    date: new Date().toISOString().slice(0, 10),
  };
  await saveMeasured(job.config.folders, model.endpoint, model.name, measured);
  return { model: model.name, ...measured, failed };
}

/** Measures each model, or with none named, the one that a run would use. Every name is checked first. */
export async function benchModels(given: Job, tags: readonly string[]): Promise<Benched[]> {
  // A figure must not come from the fallback in place of the model that was named.
  const settings = { ...given.config.settings, fallback_model: undefined };
  const job = { ...given, config: { ...given.config, settings } };
  const choices = await Array.fromAsync(
    tags.length > 0 ? new Set(tags) : [undefined],
    (pinned) => chooseModel(job, { pinned }),
  );
  return await Array.fromAsync(choices, ({ model }) => benchModel(job, model));
}
