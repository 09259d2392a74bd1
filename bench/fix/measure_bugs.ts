import { runProcess } from "../../src/core/process.ts";
import { loadModel } from "../../src/model/chat.ts";
import { warmGoCache } from "../../test/support/go_cache.ts";
import { LEX_ARGV, type Project } from "../../test/support/project.ts";
import type { Results } from "../results.ts";
import type { Task } from "../sets/task.ts";
import { say } from "../tools.ts";
import { passes, Workshop } from "../workshop.ts";
import { type Bug, bugId, taskOf } from "./bugs.ts";
import { LIBRARIES } from "./libraries.ts";
import { type FixSitting, showWork, watchedRun } from "./measure_findings.ts";

const warmed = new WeakSet<Project>();

/** A repository whose only commit has the bug. */
async function open(workshop: Workshop, bug: Bug): Promise<{ project: Project; task: Task }> {
  const task = await taskOf(bug);
  const project = await workshop.open(task);
  if (LIBRARIES[bug.library]!.language === "Go" && !warmed.has(project)) await warmGoCache(project);
  warmed.add(project);
  return { project, task };
}

const secondsSince = (startedAt: number): number => Math.round((performance.now() - startedAt) / 100) / 10;

/** Where `lex fix --dry-run` puts the definition that holds each bug. */
export async function rankBugs(
  bugs: Bug[],
  again: boolean,
  results: Results,
  signal: AbortSignal,
): Promise<void> {
  await using workshop = new Workshop();
  for (const bug of bugs) {
    const key = { bug: bugId(bug) };
    if (!again && await results.has("ranks", key)) continue;
    const { project, task } = await open(workshop, bug);
    const startedAt = performance.now();
    const { stdout, output } = await runProcess(
      [...LEX_ARGV, "fix", "--dry-run", "--json", "--", task.test],
      {
        cwd: project.root,
        env: project.env,
        signal,
      },
    );
    signal.throwIfAborted();
    const { places = [], coverage = false } = await new Response(stdout).json().catch(() => ({}));
    if (places.length === 0) say(output);
    const index = places.findIndex((
      { path, lines: [first, last] }: { path: string; lines: [number, number] },
    ) => path === bug.path && first <= bug.line && bug.line <= last);
    const { language, set } = LIBRARIES[bug.library]!;
    const rank = index < 0 ? null : index + 1;
    await results.put("ranks", key, { set, language, rank, coverage, seconds: secondsSince(startedAt) });
    say(`${key.bug}: ${rank ?? "not listed"}`);
  }
}

/** Each bug twice: by `lex fix`, which must find it, and by `lex exec`, which is told the function. None is begun after `minutes`. */
export async function mendBugs(
  bugs: Bug[],
  { model, attempts, capSeconds, minutes, again, show, quick }: FixSitting & {
    minutes: number;
    quick?: boolean;
  },
  results: Results,
  signal: AbortSignal,
): Promise<void> {
  await using workshop = new Workshop();
  const deadline = Date.now() + minutes * 60_000;
  const flags = ["--apply", "--attempts", `${attempts}`];
  for (const bug of bugs) {
    if (Date.now() > deadline) return say("The time is up. The same command goes on from here.");
    for (const way of ["named", "found"] as const) {
      const key = { bug: bugId(bug), way, model: model.name, attemptLimit: attempts };
      if (!again && await results.has("mends", key)) continue;
      if (quick && way === "found" && !await results.has("mends", { ...key, way: "named", passed: true })) {
        continue;
      }
      const { project, task } = await open(workshop, bug);
      await loadModel(model, signal);
      const args = way === "named"
        ? [
          "exec",
          "--file",
          `${task.path}#${task.symbol}`,
          "--goal",
          task.goal,
          "--test",
          task.test,
          ...flags,
        ]
        : ["fix", ...flags, "--", ...task.test.includes("*") ? [task.test] : task.test.split(" ")];
      const startedAt = performance.now();
      const cap = AbortSignal.timeout(capSeconds * 1000);
      const run = await watchedRun({ project, model, signal: AbortSignal.any([signal, cap]) }, args)
        .catch((error) => {
          if (!cap.aborted) throw error;
        });
      const [seconds, status] = [secondsSince(startedAt), run?.record.status ?? "capped"];
      if (run && show) await showWork(project, run);
      const passed = !!run?.record.applied && await passes(project, task.test, signal);
      await results.put("mends", key, {
        capSeconds,
        passed,
        status,
        attempts: run?.record.attempts.length,
        seconds,
      });
      say(`${key.bug}, ${way}: ${passed ? "passed" : "not passed"} (${status}, ${seconds} s)`);
    }
  }
}
