import { invalid, LexError } from "../../core/errors.ts";
import { withinTokens } from "../../core/text.ts";
import { packetWith } from "../../packet/packet.ts";
import { testNow } from "../../agent/chat/turn_tests.ts";
import { loadRun } from "../../run/record/store.ts";
import { type Command, confirm } from "./command.ts";
import { diffOfRuns, undoLatest } from "./edits.ts";

const MAX_FAILURE_TOKENS = 400;

export const TURN_COMMANDS: Command[] = [{
  name: "compact",
  usage: "[WHAT TO KEEP]",
  summary: "Shorten the prompt to a summary and your own words",
  arguments: () => [],
  async run({ session, argument, signal }) {
    if (session.state.messages.length === 0) throw invalid("This chat is empty", "Say something first.");
    const { ending, message } = await session.conversation.compact(argument, signal);
    signal.throwIfAborted();
    if (ending !== "finished") throw new LexError("failed", "The chat was not compacted", message);
  },
}, {
  name: "retry",
  summary: "Send the last message again, without the answer that it got",
  async run(call) {
    const { session, signal } = call;
    const { entries } = session.saved.content;
    const start = entries.findLastIndex(({ message, aside }) => message.role === "user" && !aside);
    const text = entries[start]?.message.content;
    if (text === undefined) throw invalid("There is no message to send again", "Say something first.");
    const id = session.state.runs.at(-1);
    // An earlier turn may have had the same words, such as "go on".
    const isItsRun = id && entries.slice(start).some(({ card }) => card?.diff) &&
      (await loadRun(session.job.root, id))?.record.packet.goal === text;
    const diff = isItsRun ? await diffOfRuns(session, [id]) : "";
    if (diff && await confirm(call, "Undo that turn's edits first?", diff)) await undoLatest(session);
    else signal.throwIfAborted();
    session.conversation.forget(text);
    await session.say(text, signal);
  },
}, {
  name: "test",
  usage: "[COMMAND|off]",
  summary: "Run the tests now, and after each turn's edits",
  arguments: () => [{ value: "off", label: "off" }],
  async run({ session, argument, signal }) {
    if (argument === "off") {
      await session.conversation.setTests([]);
      return session.notice("Edits are no longer tested.");
    }
    const test = argument ? [argument] : session.state.test ?? [];
    if (test.length === 0) throw invalid("This chat has no test command", "Give one: /test pytest -q");
    const { result, failures } = await testNow({ ...session.job, signal }, packetWith({}, { test }).checks);
    await session.conversation.setTests(test);
    const command = `\`${test.join(" && ")}\``;
    const standing = `${command} ${result === "passed" ? "passes" : "fails"} now`;
    session.notice(`${standing}, and runs after each turn's edits.\n${failures}`.trimEnd());
    if (failures) session.tellModel(`${standing}:\n${withinTokens(failures, MAX_FAILURE_TOKENS)}`);
  },
}];
