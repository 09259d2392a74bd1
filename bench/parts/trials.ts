import { invalid } from "../../src/core/errors.ts";
import { chooseModel } from "../../src/model/choice/choose.ts";
import type { Model } from "../../src/model/model.ts";
import { loadModel } from "../../src/model/chat.ts";
import { Project } from "../../test/support/project.ts";
import type { Results } from "../results.ts";
import { type SetTask, spread } from "../sets/choose.ts";
import type { Tokenizer } from "../tokenizer.ts";
import { say } from "../tools.ts";
import { type WayName, WAYS } from "../ways/ways.ts";
import { judge, passes, Workshop } from "../workshop.ts";
import { Tap } from "./tap.ts";

export interface Sitting {
  tokenizer: Tokenizer;
  ways: WayName[];
  model: Model;
  attempts: number;
  capSeconds: number;
  /** No trial starts after this. */
  minutes: number;
  again?: boolean;
  /** Print what the model was sent, and what it wrote. */
  show?: boolean;
  /** Trials at once. Their times then mean nothing. */
  jobs: number;
}

/** The model as lex's default settings would have it, whatever the user's own are. */
export async function modelAt(server: string, name?: string): Promise<Model> {
  await using project = await Project.create();
  const { model } = await chooseModel(await project.job({ server }), { model: name });
  return model;
}

/** Runs each way on each task, but for those that have a result already. */
export async function runTrials(
  tasks: SetTask[],
  { tokenizer, ways, model, attempts, capSeconds, minutes, again, show, jobs }: Sitting,
  results: Results,
  signal: AbortSignal,
): Promise<void> {
  if (ways.includes("aider") && model.endpoint.api !== "ollama") {
    throw invalid("The aider way needs Ollama", "Leave it out of --ways.");
  }
  for (const way of ways) await WAYS[way].prepare?.();
  const deadline = Date.now() + minutes * 60_000;
  const queue = spread(tasks).flatMap((task) => ways.map((way) => ({ task, way })));
  const work = async (): Promise<void> => {
    await using workshop = new Workshop();
    await using tap = model.endpoint.api === "ollama" ? new Tap(model.endpoint.url) : undefined;
    const tapped = { ...model, endpoint: { ...model.endpoint, url: tap?.url ?? model.endpoint.url } };
    for (let next; (next = queue.shift());) {
      const { task, way } = next;
      const key = { set: task.set, task: task.id, way, model: model.name, attemptLimit: attempts };
      if (!again && await results.has("trials", key)) continue;
      if (Date.now() > deadline) return say("The time is up. The same command goes on from here.");
      const project = await workshop.open(task);
      // This also fills the caches of a compiler, off the clock.
      if (await passes(project, task.holdout ?? task.test, signal)) {
        throw invalid(`${task.id} passes before any change`, "Give it a fault that its tests catch.");
      }
      await loadModel(model, signal);
      const cap = AbortSignal.timeout(capSeconds * 1000);
      const startedAt = performance.now();
      const trial = { task, project, model: tapped, attempts, signal: AbortSignal.any([signal, cap]) };
      const effort = await WAYS[way].solve(trial).catch((error) => {
        if (!cap.aborted) throw error;
      });
      const seconds = effort ? Math.round((performance.now() - startedAt) / 100) / 10 : capSeconds;
      const passed = effort !== undefined && (await judge(project, task, signal)).passed;
      const wrong = passed && task.suite ? !await passes(project, task.suite, signal) : undefined;
      const texts = tap?.take() ?? [];
      if (show) texts.slice(0, 2).forEach(say);
      const [read, written, uncached] = await tokenizer.count(texts);
      const status = effort?.status ?? "capped";
      await results.put("trials", key, {
        capSeconds,
        jobs,
        passed,
        status,
        attempts: effort?.attempts,
        seconds,
        wrong,
        tokens: tap && { read: read!, written: written!, uncached: uncached! },
      });
      say(
        `${task.id}, ${way}: ${
          wrong ? "passed wrongly" : passed ? "passed" : "not passed"
        } (${status}, ${seconds} s)`,
      );
    }
  };
  await Promise.all(Array.from({ length: jobs }, work));
}
