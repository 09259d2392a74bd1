import type { Model } from "../../src/model/model.ts";
import type { Receipt } from "../../src/run/receipt/receipt.ts";
import type { Project } from "../../test/support/project.ts";
import { outputOf } from "../tools.ts";
import { askAider } from "../ways/aider.ts";
import { receiptFrom } from "../ways/lex.ts";
import { passes } from "../workshop.ts";
import type { Migration } from "./migrations.ts";

export interface SweepTrial {
  migration: Migration;
  project: Project;
  model: Model;
  /** Those with a site, smallest first, which favours a way that runs out of time. */
  files: string[];
  capSeconds: number;
  signal: AbortSignal;
}

export const sweepArgs = ({ find, goal, glob, test }: Migration): string[] => [
  "sweep",
  ...find ? ["--find", find] : ["--each-symbol", "undocumented"],
  ...["--goal", goal, "--in", glob, "--test", test, "--apply"],
];

/** Goes through the files until the time is up, and keeps each one's change if the tests pass. */
async function fileByFile(
  trial: SweepTrial,
  edit: (trial: SweepTrial, path: string) => Promise<void>,
): Promise<void> {
  const { project: { root: cwd, env }, capSeconds, files } = trial;
  const cap = AbortSignal.timeout(capSeconds * 1000);
  try {
    for (const path of files) {
      await edit({ ...trial, signal: AbortSignal.any([trial.signal, cap]) }, path);
      await outputOf(["git", "add", "-u"], { cwd, env });
    }
  } catch (error) {
    if (!cap.aborted) throw error;
    await outputOf(["git", "checkout", "--", "."], { cwd, env });
  }
}

const goalOf = ({ find, goal }: Migration): string =>
  find
    ? `${goal} Change every place.`
    : "Add a doc comment to every function, method and class that has none.";

/** Each leaves its change in the repository. */
export const SWEEP_WAYS = {
  sweep: (trial: SweepTrial): Promise<Receipt> =>
    receiptFrom(trial, [...sweepArgs(trial.migration), "--max-seconds", String(trial.capSeconds)]),
  /** The runs of an `each` batch, started one by one, since a batch that is cut short applies nothing. */
  each: (whole: SweepTrial): Promise<void> =>
    fileByFile(whole, async (trial, path) => {
      const { migration } = trial;
      const packet = `---\nfiles: ${path}\ntest: ${migration.test}\n---\n${goalOf(migration)}\n`;
      const { status, run } = await receiptFrom(trial, ["exec", "-", "--apply"], packet);
      if (status === "unproven") await trial.project.lex("apply", run);
    }),
  aider: (whole: SweepTrial): Promise<void> =>
    fileByFile(whole, async (trial, path) => {
      const { project, migration, signal } = trial;
      await askAider(trial, ["--message", goalOf(migration), path]);
      if (await passes(project, migration.test, signal)) return;
      await outputOf(["git", "checkout", "--", "."], { cwd: project.root, env: project.env });
    }),
};

export type SweepWay = keyof typeof SWEEP_WAYS;
