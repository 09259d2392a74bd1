import type { LexEvent } from "../../core/events/event.ts";
import type { Job } from "../../core/job.ts";
import { type Choice, chooseModel } from "../../model/choice/choose.ts";
import { sameModel } from "../../model/choice/catalog.ts";
import { type Need, wishesOf } from "../../model/choice/order.ts";
import type { Message } from "../../model/model.ts";
import { packetWith } from "../../packet/packet.ts";
import { TurnEdits } from "../../run/apply/turn_edits.ts";
import { recordBaseline, recordVerdict } from "../../run/record/enter.ts";
import type { Run } from "../../run/record/run.ts";
import { PathGuard } from "../../workspace/guard.ts";
import { Snapshot } from "../../workspace/snapshot.ts";
import { checkCitations } from "../citations.ts";
import { answerOpenCalls, type ConversationState, countersAfter } from "../conversation_state.ts";
import { gatherGuidance } from "../guidance/guidance.ts";
import { sayingsOf } from "../loop/digest.ts";
import type { Servers } from "../mcp_clients/servers.ts";
import { type Approve, type Permit, permitBy } from "../tools/approval.ts";
import type { Tool } from "../tools/tool.ts";
import { noEffort, outOfTime, runTurn, withDeadline } from "../turn.ts";
import { WorkingTreeWorkplace } from "../workplaces/on_working_tree.ts";
import { TurnTests } from "./turn_tests.ts";
import { brief, catchUp, emptyWindow } from "./window.ts";

const STOPPED = "[This answer was stopped here.]";

/** A message, with texts that the model is shown before it; or a compaction, with what it must keep. */
export type TurnRequest = { text: string; context: readonly string[] } | { compact: string };

export interface TurnSetting {
  /** The turn changes it in place. */
  state: ConversationState;
  servers: Servers;
  /** Asked before each write, command, MCP call and changing extra tool. Unset, these are refused. */
  approve?: Approve;
  /** The front's own tools. One that changes something asks `permit` first, as `extra`. */
  tools?(permit: Permit): Tool[];
  onStep(): Promise<void>;
}

export interface Turn {
  /** `stuck`: the model kept repeating a call, or kept sending unusable replies. */
  ending: "finished" | "cancelled" | "out_of_steps" | "out_of_time" | "stuck";
  /** Why it did not finish, and what to do. The answer of one that did is the last message. */
  message: string;
  /** The turn's edits, when it made any: an applied run of kind `chat`, which `undoRun` takes back. */
  run?: Run;
}

/** Another model would have to read the whole chat, so routing keeps the one it has unless the user names one. */
async function chooseForChat(job: Job, need: Need): Promise<Choice> {
  const { previous } = need;
  const routed = Object.values(job.config.settings.routes).flat();
  if (!previous || wishesOf(job, need).length > 0 || routed.some((tag) => sameModel(tag, previous))) {
    return await chooseModel(job, need);
  }
  const choice = await chooseModel(job, { ...need, model: previous });
  return choice.model.name === previous ? { ...choice, reason: "already in this chat" } : choice;
}

/** The text of the reply that is being streamed, after `event`. */
function streamedAfter(streamed: string, event: LexEvent): string {
  if (event.type === "text_delta") return streamed + event.text;
  return ["step_started", "reply_finished", "corrected"].includes(event.type) ? "" : streamed;
}

/** One turn of a conversation. The job's signal cancels it. */
export async function takeChatTurn(given: Job, setting: TurnSetting, request: TurnRequest): Promise<Turn> {
  const { state, servers } = setting;
  let streamed = "";
  const job = withDeadline({
    ...given,
    emit(event) {
      streamed = streamedAfter(streamed, event);
      if (event.type === "context_used") state.context = { tokens: event.tokens, of: event.of };
      given.emit(event);
    },
  });
  const { counters, model: previous, mode, messages, runs } = state;
  const { text = "", context = [], compact }: {
    text?: string;
    context?: readonly string[];
    compact?: string;
  } = request;
  const window = state.window ??= emptyWindow();
  const [effort, firstNew, sayings] = [noEffort(), messages.length, sayingsOf(messages)];
  const { checks } = packetWith({}, { test: state.test ?? [] });
  const tests = new TurnTests(job, checks);
  using edits = new TurnEdits(job, text, checks);
  const save = (): Promise<void> => {
    state.counters = countersAfter(counters, effort, messages.slice(firstNew));
    state.model = effort.model || previous;
    state.runs = edits.run?.record.applied ? [...runs, edits.run.id] : runs;
    return setting.onStep();
  };
  let outcome: { ending: Turn["ending"]; text: string };
  try {
    catchUp(window, messages);
    if (compact === undefined) messages.push({ role: "user", content: text });
    await save();
    const guidance = await gatherGuidance(job, state);
    const permit = permitBy(setting.approve, [], job.signal);
    const guard = await PathGuard.open(job.root);
    await using workplace = new WorkingTreeWorkplace(job, guard, permit, edits);
    const need = { mode, task: text, pinned: state.pinnedModel ?? guidance.profile?.model, previous };
    servers.allow(guidance.profile?.mcp_servers);
    const choice = await chooseForChat(job, need);
    const briefing = brief(window, mode, guidance, choice.model.contextTokens);
    const preface = [briefing, ...context].filter(Boolean).map((content): Message => ({
      role: "user",
      content,
    }));
    const turnStart = window.messages.length;
    window.messages.push(...preface);
    outcome = await runTurn(job, {
      need,
      choice,
      messages,
      onMessage: save,
      chat: { window, turnStart, sayings, compact },
      guidance,
      limits: {},
      workplace,
      servers,
      permit,
      tools: setting.tools?.(permit) ?? [],
      effort,
      isSolved: () => tests.isSolvedBy(edits.changes),
      objection: () => tests.objection(edits.changes),
    });
    const miscited = mode === "ask" && await checkCitations(new Snapshot(guard, []), outcome.text);
    if (miscited) job.emit({ type: "warning", message: miscited });
    const tested = await tests.judge(edits.changes);
    if (tested) {
      recordBaseline(edits.run!, tested.baseline.result, {});
      await recordVerdict(edits.run!, tested.verdict);
    }
  } catch (error) {
    if (streamed.trim()) messages.push({ role: "assistant", content: `${streamed.trim()}\n\n${STOPPED}` });
    if (!job.signal.aborted) throw error;
    outcome = given.signal.aborted
      ? { ending: "cancelled", text: "Cancelled" }
      : { ending: "out_of_time", text: outOfTime(job) };
  } finally {
    answerOpenCalls(messages);
    await edits.end(effort);
    await save();
  }
  const { ending } = outcome;
  const run = edits.run?.record.applied ? edits.run : undefined;
  if (ending === "finished") return { ending, message: "", run };
  const advice = ending === "cancelled" ? "" : " Say how to go on.";
  return { ending, message: `${outcome.text.replace(/\.$/, "")}.${advice}`, run };
}
