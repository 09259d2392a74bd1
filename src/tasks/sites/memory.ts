import { join } from "node:path";
import { z } from "zod";
import { appendLines, readLines } from "../../core/json_lines.ts";
import type { Run } from "../../run/record/run.ts";
import { listRuns } from "../../run/record/store.ts";

const ENTRY = z.object({
  version: z.literal(1),
  /** A hash of the site and the code around it. */
  site: z.string(),
  /** The model's reply. Without one, the last that was given here turned out wrong. */
  reply: z.string().optional(),
});

/** One line of a run's `answers.jsonl`. */
export type Remembered = z.infer<typeof ENTRY>;

const pathOf = (run: Run): string => join(run.folder, "answers.jsonl");

export const rememberAnswer = (run: Run, entry: Remembered): Promise<void> =>
  appendLines(pathOf(run), [entry]);

/**
 * The answers of earlier runs of the same task, oldest first. Only the model's work is kept from run to run: the rest
 * is quick to do again, and so everything is checked on the files as they are now.
 */
export async function earlierAnswers(run: Run): Promise<Remembered[]> {
  const taskOf = ({ record: { packet } }: Run): string => JSON.stringify([packet.goal, packet.order]);
  const { runs } = await listRuns(run.root);
  const same = runs.filter((other) => other.id !== run.id && taskOf(other) === taskOf(run));
  // A change that the user has had, or that was turned down, is not offered again.
  const spent = same.findIndex(({ record: { applied, undone, status, outcome } }) =>
    applied || undone || status === "rejected" || outcome?.outcome === "rejected"
  );
  return same.flatMap((each, index) =>
    readLines(pathOf(each), ENTRY).filter(({ reply }) => spent < 0 || index < spent || !reply).toReversed()
  ).toReversed();
}
