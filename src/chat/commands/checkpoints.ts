import { invalid } from "../../core/errors.ts";
import { plural } from "../../core/text.ts";
import type { RunRecord } from "../../run/record/record.ts";
import { loadRun } from "../../run/record/store.ts";
import type { MenuChoice } from "../session/front.ts";
import type { ChatState } from "../session/saved_chat.ts";
import type { ChatSession } from "../session/session.ts";
import { timeOf } from "./chats.ts";
import { type Command, confirm, list, pick, rowsOf } from "./command.ts";
import { diffOfRuns, undoLatest } from "./edits.ts";

const NONE = "There are no checkpoints. /checkpoint makes one.";

const checkpointChoices = ({ store }: ChatSession): MenuChoice[] =>
  store.checkpoints.list().map(({ name, chat, entries, createdAt }) => ({
    value: name,
    label: name,
    detail: `${timeOf(createdAt)} · chat ${chat} · ${plural(entries, "message")}`,
  }));

/** Oldest first. */
async function appliedRuns({ job }: ChatSession, ids: readonly string[]): Promise<RunRecord[]> {
  const runs = await Array.fromAsync(new Set(ids), (id) => loadRun(job.root, id).catch(() => null));
  return runs.flatMap((run) => run?.record.applied ? [run.record] : []).sort((a, b) =>
    a.startedAt.localeCompare(b.startedAt)
  );
}

export const CHECKPOINT_COMMANDS: Command[] = [{
  name: "checkpoint",
  usage: "[NAME]",
  summary: "Mark this point in the chat",
  arguments: () => [],
  run({ session, argument }) {
    const { id: chat, content: { entries, state } } = session.saved;
    if (entries.length === 0) throw invalid("This chat is empty", "Say something first.");
    const name = argument.replace(/\s+/g, " ") || `${chat}-${entries.length}`;
    if (!session.store.checkpoints.add({ name, chat, entries: entries.length, state })) {
      throw invalid(`There is a checkpoint "${name}" already`, "Give this one another name.");
    }
    session.notice(`Saved the checkpoint. /restore ${name} comes back to it.`);
  },
}, {
  name: "checkpoints",
  summary: "List the checkpoints",
  run: (call) => list(call, "Checkpoints", rowsOf(checkpointChoices(call.session)), NONE),
}, {
  name: "restore",
  usage: "[NAME]",
  summary: "Go back to a checkpoint, in a new chat",
  arguments: checkpointChoices,
  async run(call) {
    const { session } = call;
    const name = call.argument || await pick(call, "Restore", checkpointChoices(session), { whenNone: NONE });
    if (name === undefined) return;
    const checkpoint = session.store.checkpoints.list<ChatState>().find((each) => each.name === name);
    if (!checkpoint) throw invalid(`There is no checkpoint "${name}"`, "/checkpoints lists them.");

    const { title, entries, state: latest } = session.store.chats.load<ChatState>(checkpoint.chat);
    // The checkpoint may be another chat's, and the edits since then may be of either.
    const runs = await appliedRuns(session, [...latest.runs ?? [], ...session.state.runs]);
    const later = runs.filter(({ startedAt }) => Date.parse(startedAt) > checkpoint.createdAt).map(({ id }) =>
      id
    );
    const diff = await diffOfRuns(session, later);
    const undo = diff !== "" && await confirm(call, "Undo the edits made since, too?", diff);
    call.signal.throwIfAborted();
    if (undo) {
      session.noteEdits(runs.map(({ id }) => id));
      while (later.includes(session.state.runs.at(-1)!)) await undoLatest(session);
    }
    const state = { ...checkpoint.state, runs: undo ? session.state.runs : runs.map(({ id }) => id) };
    await session.begin({ title, state, entries: entries.slice(0, checkpoint.entries) });
    session.notice(`Restored ${name}${undo ? ", and undid the edits made since" : ""}.`);
  },
}];
