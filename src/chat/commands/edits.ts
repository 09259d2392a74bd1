import { invalid } from "../../core/errors.ts";
import { patchText } from "../../text/patch.ts";
import { loadRun, withRun } from "../../run/record/store.ts";
import { undoRun } from "../../run/apply/undo.ts";
import { combine, type FileChange, isChange } from "../../workspace/change.ts";
import type { ChatSession } from "../session/session.ts";
import type { Command } from "./command.ts";

/** The sum of the runs that are still applied. */
export async function changesOfRuns({ job }: ChatSession, ids: readonly string[]): Promise<FileChange[]> {
  let changes: FileChange[] = [];
  for (const id of ids) {
    const run = await loadRun(job.root, id);
    if (run?.record.applied) changes = combine(changes, await run.changes());
  }
  return changes.filter(isChange);
}

export const diffOfRuns = async (session: ChatSession, ids: readonly string[]): Promise<string> =>
  patchText(await changesOfRuns(session, ids));

/** Takes back the chat's latest edits, unless `lex undo` has done so, and returns their paths. */
export async function undoLatest(session: ChatSession): Promise<string> {
  const { job, state: { runs } } = session;
  const id = runs.at(-1);
  if (!id) throw invalid("This chat has no edits to undo", "`lex runs` lists those made elsewhere.");
  if (!await loadRun(job.root, id)) {
    session.noteEdits(runs.slice(0, -1));
    throw invalid(
      `The record of run ${id} is gone from .lex`,
      "Its edits stay. /undo again goes further back.",
    );
  }
  const paths = await withRun(job, id, async (run) => {
    if (run.record.applied) await undoRun(job, run);
    return run.record.files.map(({ path }) => path).join(", ");
  });
  session.noteEdits(
    runs.slice(0, -1),
    `I took back the latest edits to ${paths}. Read before you edit again.`,
  );
  return paths;
}

export const EDIT_COMMANDS: Command[] = [{
  name: "changes",
  alias: "diff",
  summary: "Show this chat's edits",
  async run({ session }) {
    const diff = await diffOfRuns(session, session.state.runs);
    if (diff) session.front.show({ type: "diff", title: "Changes in this chat", diff });
    else session.notice("This chat has changed no files.");
  },
}, {
  name: "undo",
  summary: "Take back the last turn's edits",
  run: async ({ session }) => session.notice(`Took back the edits to ${await undoLatest(session)}.`),
}];
