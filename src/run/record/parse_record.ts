import { invalid, LexError } from "../../core/errors.ts";
import { parseJson } from "../../core/json.ts";
import { clip } from "../../core/text.ts";
import { RECORD_VERSION, RUN_RECORD, type RunRecord } from "./record.ts";

export const damagedRun = (run: string, why: string): LexError =>
  invalid(`Run ${run} is damaged: ${why}`, `Run its packet again, and remove .lex/runs/${run}.`);

/** Checks the text of a `run.json`, which may be damaged, or have come with a cloned repository. */
export function parseRecord(text: string, run: string): RunRecord {
  const value = parseJson(text) as { version?: unknown } | null | undefined;
  if (value === undefined) throw damagedRun(run, "run.json is not JSON");
  if (typeof value?.version === "number" && value.version > RECORD_VERSION) {
    const message = `Run ${run} was recorded by a newer lex (format ${value.version})`;
    throw new LexError("invalid", message, "Upgrade lex.", "newer_format");
  }
  const { data, error } = RUN_RECORD.safeParse(value);
  if (error) {
    const [issue] = error.issues;
    throw damagedRun(run, clip(`run.json, ${issue!.path.join(".") || "top level"}: ${issue!.message}`, 200));
  }
  if (data.id !== run) throw damagedRun(run, `run.json belongs to run ${data.id}`);
  // The value as read, so that keys which a later lex added survive a save.
  return value as RunRecord;
}
