import { join } from "node:path";
import { invalid } from "../../src/core/errors.ts";
import { loadModel } from "../../src/model/chat.ts";
import type { Model } from "../../src/model/model.ts";
import { presentRun } from "../../src/run/receipt/present.ts";
import { findRun } from "../../src/run/record/store.ts";
import type { Project } from "../../test/support/project.ts";
import type { Results } from "../results.ts";
import { outputOf, say } from "../tools.ts";
import { receiptFrom } from "../ways/lex.ts";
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

export const fixArgs = (work: Work, { attempts, capSeconds }: FixSitting): string[] => [
  ...["fix", "--apply", "--attempts", `${attempts}`, "--max-seconds", `${capSeconds}`],
  ...work.test ? ["--test", work.test] : [],
  commandOf(work),
];

/** How many of these findings are gone. Lines move, so they are told apart by file and rule. */
export function goneOf(findings: readonly Listed[], left: readonly Listed[]): number {
  const byKind = (some: readonly Listed[]): Map<string, Listed[]> =>
    Map.groupBy(some, ({ path, rule }) => `${path} ${rule}`);
  const still = byKind(left);
  return byKind(findings).entries()
    .reduce((sum, [kind, same]) => sum + Math.max(0, same.length - (still.get(kind)?.length ?? 0)), 0);
}

async function showWork({ root: cwd, env }: Project, folder: string, calls: number): Promise<void> {
  for (let number = 1; number <= calls; number++) {
    for (const name of ["prompt.md", "reply.md"]) {
      say(`── ${number}: ${name}\n${await Deno.readTextFile(join(folder, `attempt-${number}`, name))}`);
    }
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
    const receipt = await receiptFrom({ project, model, signal }, fixArgs(work, sitting));
    const run = await findRun(project.root, receipt.run);
    const left = await findingsIn(project, work);
    await results.put("findings", key, {
      set,
      attemptLimit: attempts,
      found: found.length,
      left: left.length,
      unfixable: unfixable.length,
      unfixableDone: goneOf(unfixable, left),
      untried: receipt.sites!.left.filter(({ why }) => why === "not reached").length,
      testsPass: test ? await passes(project, test, signal) : null,
      prompts: run.record.attempts.map(({ tokens }) => tokens.prompt),
    });
    if (show) await showWork(project, run.folder, receipt.attempts);
    if (show) {
      say(
        receipt.sites!.left.map(({ path, line, message, why }) => `${path}:${line} ${message} (${why})`).join(
          "\n",
        ),
      );
    }
    say(`${name}: ${(await presentRun(run)).text}`);
  }
}
