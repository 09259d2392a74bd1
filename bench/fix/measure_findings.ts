import { join } from "node:path";
import { invalid } from "../../src/core/errors.ts";
import { ifExists } from "../../src/core/files.ts";
import { runProcess } from "../../src/core/process.ts";
import { loadModel } from "../../src/model/chat.ts";
import type { Model } from "../../src/model/model.ts";
import type { Run } from "../../src/run/record/run.ts";
import { findRun } from "../../src/run/record/store.ts";
import { LEX_ARGV, type Project } from "../../test/support/project.ts";
import type { Results } from "../results.ts";
import { outputOf, say } from "../tools.ts";
import type { Trial } from "../ways/way.ts";
import { passes } from "../workshop.ts";
import { commandOf, findingsIn, type Listed, openWork, unfixableIn, type Work, WORKS } from "./works.ts";

export interface FixSitting {
  model: Model;
  attempts: number;
  capSeconds: number;
  again?: boolean;
  /** Print each prompt and reply, and the change. */
  show?: boolean;
}

/** Runs lex as a person would, and passes on all that it prints. */
export async function watchedRun(
  { project, model, signal }: Pick<Trial, "project" | "model" | "signal">,
  args: string[],
): Promise<Run> {
  say(`$ lex ${args.map((word) => /\s/.test(word) ? `"${word}"` : word).join(" ")}`);
  const argv = [...LEX_ARGV, ...args.toSpliced(1, 0, "--server", model.endpoint.url, "--model", model.name)];
  const { output } = await runProcess(argv, {
    cwd: project.root,
    env: project.env,
    signal,
  });
  say(output);
  signal.throwIfAborted();
  const run = await findRun(project.root, "last");
  // Neither says anything about the model, so it must not be counted as a failure.
  if (["server_error", "invalid"].includes(run.record.status)) throw new Error("lex could not run");
  return run;
}

export const fixArgs = (work: Work, { attempts, capSeconds }: FixSitting): string[] => [
  ...["fix", "--attempts", `${attempts}`, "--max-seconds", `${capSeconds}`],
  ...work.test ? ["--test", work.test] : [],
  ...["--apply", "--", ...commandOf(work).split(" ")],
];

/** How many of these findings are gone. Lines move, so they are told apart by file and rule. */
export function goneOf(findings: readonly Listed[], left: readonly Listed[]): number {
  const byKind = (some: readonly Listed[]): Map<string, Listed[]> =>
    Map.groupBy(some, ({ path, rule }) => `${path} ${rule}`);
  const still = byKind(left);
  return byKind(findings).entries()
    .reduce((sum, [kind, same]) => sum + Math.max(0, same.length - (still.get(kind)?.length ?? 0)), 0);
}

/** Each prompt and reply, the sites that are left, and the change. */
export async function showWork({ root: cwd, env }: Project, { folder, record }: Run): Promise<void> {
  for (let number = 1; number <= record.attempts.length; number++) {
    for (const name of ["prompt.md", "reply.md"]) {
      const text = await ifExists(Deno.readTextFile(join(folder, `attempt-${number}`, name)));
      say(`── ${number}: ${name}\n${text ?? ""}`);
    }
  }
  for (const { path, line, message, why } of record.sites?.left ?? []) {
    say(`${path}:${line} ${message} (${why})`);
  }
  say(await outputOf(["git", "diff", "HEAD", "-U2"], { cwd, env }));
}

/** Runs `lex fix` on each work, but for those that have a result already. */
export async function mendFindings(
  names: string[],
  sitting: FixSitting,
  results: Results,
  signal: AbortSignal,
): Promise<void> {
  const { model, attempts, again, show } = sitting;
  for (const name of names) {
    const key = { work: name, model: model.name };
    if (!again && await results.has("findings", key)) continue;
    const work = WORKS[name]!;
    const { set, test } = work;
    await using project = await openWork(work);
    if (test && !await passes(project, test, signal)) {
      throw invalid(
        `The tests of ${name} fail before any change`,
        `Run \`${test}\` in its folder under .tools/bench.`,
      );
    }
    const [found, unfixable] = [await findingsIn(project, work), await unfixableIn(project, work)];
    await loadModel(model, signal);
    const run = await watchedRun({ project, model, signal }, fixArgs(work, sitting));
    if (show) await showWork(project, run);
    const { by, left: listed } = run.record.sites!;
    const left = await findingsIn(project, work);
    await results.put("findings", key, {
      set,
      attemptLimit: attempts,
      seconds: Math.round(run.record.seconds),
      by,
      found: found.length,
      left: left.length,
      unfixable: unfixable.length,
      unfixableDone: goneOf(unfixable, left),
      untried: listed.filter(({ why }) => why === "not reached").length,
      testsPass: test ? await passes(project, test, signal) : null,
      prompts: run.record.attempts.map(({ tokens }) => tokens.prompt),
    });
  }
}
