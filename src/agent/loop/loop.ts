import type { Remote } from "../../core/confined.ts";
import { plural } from "../../core/text.ts";
import type { Message, ToolCall } from "../../model/model.ts";
import { PathGuard } from "../../workspace/guard.ts";
import { Snapshot } from "../../workspace/snapshot.ts";
import { Files } from "../tools/files.ts";
import { summarize } from "../tools/tool.ts";
import { Compactor } from "./compactor.ts";
import { FINISH, reminderOf } from "./described_tools.ts";
import { History } from "./history.ts";
import type { LoopHost, LoopInput, LoopOutcome } from "./host.ts";
import { openingReads } from "./opening.ts";
import { Repeats } from "./repeats.ts";
import { type Move, type Offer, Speaker } from "./speaker.ts";
import { systemPrompt } from "./system_prompt.ts";
import { Toolbox } from "./toolbox.ts";

/** How often the same call, or an unusable reply, is put up with. */
const PATIENCE = 3;
const REPEAT_NOTE = "\n[You have made this same call before. Do something else, or finish.]";
/** One sentence that asks for a fact. "Can you fix it?" asks for a change. */
const QUESTION = /^(what|which|where|when|who|why|how)\b((?![.!?]\s).)*\?$/i;

const stuck = (text: string): LoopOutcome => ({ ending: "stuck", text });

/** Asks the model for a move and makes it, until the task ends. */
export class Loop {
  readonly #history: History;
  readonly #repeats = new Repeats();
  #unusableInARow = 0;
  #hasEdited = false;
  /** It repeats itself when it has all that the task needs: a question, or an edit made. */
  #hasRunDry = false;
  /** The tool that would lead nowhere in the next step, or "" after a reply that was unusable as a whole. */
  #futile: string | undefined;

  private constructor(
    private readonly input: LoopInput,
    private readonly toolbox: Toolbox,
    private readonly speaker: Speaker,
    private readonly host: Remote<LoopHost>,
    private readonly signal: AbortSignal,
  ) {
    this.#history = new History(input.messages);
  }

  static async run(input: LoopInput, host: Remote<LoopHost>, signal: AbortSignal): Promise<LoopOutcome> {
    const disk = new Snapshot(await PathGuard.open(input.root), [], input.granted);
    const files = new Files(disk, host, input.limits);
    const paths = [...(await files.under(".")).keys()];
    const system = systemPrompt(input, paths);
    const speaker = new Speaker(
      input.model,
      input.chat?.system ?? system,
      reminderOf(input.task),
      host,
      signal,
    );
    const toolbox = new Toolbox(input, files, host);
    const loop = new Loop(input, toolbox, speaker, host, signal);
    const compactor = input.chat && new Compactor(input, input.chat, system, loop.#history, speaker, host);
    if (compactor && input.chat?.compact !== undefined) {
      await compactor.compact(await loop.#offer(false));
      return { ending: "finished", text: "" };
    }
    const latest = input.messages.at(-1)!;
    if (latest.role === "user" && !speaker.isNative) {
      const reads = await openingReads(latest.content, paths, toolbox);
      loop.#history.add(...reads);
      if (reads.length > 0) loop.#futile = "read_file";
    }
    for (let step = 1; step <= input.maxSteps; step++) {
      signal.throwIfAborted();
      await host.emit({ type: "step_started", step });
      // A weak model cannot stop: it edits on after its fix, and reads on after it has seen the answer.
      const mustFinish = !speaker.isNative &&
        (loop.#hasRunDry || (input.mode === "build" && await host.isSolved()));
      const offer = await loop.#offer(mustFinish);
      let move: Move | undefined;
      while (!move) {
        await compactor?.compactIfFull(offer);
        move = await speaker.next(loop.#history, offer);
      }
      const outcome = await loop.#make(move);
      if (outcome) return outcome;
    }
    signal.throwIfAborted();
    return { ending: "out_of_steps", text: `The task was not finished in ${plural(input.maxSteps, "step")}` };
  }

  async #offer(mustFinish: boolean): Promise<Offer> {
    const { toolbox } = this;
    await toolbox.refresh();
    const { described, offered: tools, names: known } = toolbox;
    return { described, tools, known, futile: this.#futile, mustFinish };
  }

  async #make(move: Move): Promise<LoopOutcome | undefined> {
    this.#futile = undefined;
    if (move.kind === "unusable") {
      if (++this.#unusableInARow > PATIENCE) {
        return stuck(`No reply was usable. Of the last: ${move.problem}`);
      }
      return void await this.#correct(move.problem, "");
    }
    this.#unusableInARow = 0;
    const { text, thinking, calls, answer } = move;
    if (calls.length === 0) return await this.#finish(answer!, thinking);
    await this.host.emit({ type: "reply_finished", text, reasoning: thinking });
    await this.#record({
      role: "assistant",
      content: text,
      thinking: thinking || undefined,
      toolCalls: calls,
    });
    let onlyEdited = true;
    for (const call of calls) {
      this.signal.throwIfAborted();
      const times = this.#repeats.count(call);
      if (times > PATIENCE) {
        return stuck(`The model kept repeating ${call.name} ${summarize(call.arguments)}`);
      }
      const ok = await this.#call(call, times > 1);
      onlyEdited &&= ok && this.toolbox.effectOf(call.name) === "edits";
    }
    // An answer written before any other kind of result was seen is a guess.
    if (answer !== undefined && onlyEdited) return await this.#finish(answer, "");
  }

  async #call(call: ToolCall, repeated: boolean): Promise<boolean> {
    const { id, name: tool, arguments: args } = call;
    await this.host.emit({ type: "tool_started", id, tool, summary: summarize(args), arguments: args });
    const result = await this.toolbox.run(call);
    await this.host.emit({ type: "tool_finished", id, tool, ...result });
    const content = result.output + (repeated ? REPEAT_NOTE : "");
    await this.#record({ role: "tool", toolName: tool, toolCallId: id, content });
    if (result.ok && this.toolbox.effectOf(tool) !== "reads") this.#repeats.changedBy(call);
    if (repeated) this.#futile = tool;
    const isQuestion = this.input.mode !== "build" || QUESTION.test(this.input.task.trim());
    this.#hasRunDry ||= repeated && (isQuestion || this.#hasEdited);
    this.#hasEdited ||= result.ok && this.toolbox.effectOf(tool) === "edits";
    return result.ok;
  }

  async #finish(answer: string, thinking: string): Promise<LoopOutcome | undefined> {
    const message: Message = { role: "assistant", content: answer, thinking: thinking || undefined };
    const objection = await this.host.objection();
    if (objection === undefined) {
      await this.host.emit({ type: "reply_finished", text: answer, reasoning: thinking });
      await this.#record(message);
      return { ending: "finished", text: answer };
    }
    if (this.#repeats.count({ name: FINISH.name, arguments: {} }) > PATIENCE) {
      return stuck("The model kept finishing too soon");
    }
    this.#hasEdited = this.#hasRunDry = false;
    this.speaker.noteEarlyFinish();
    this.#history.add(message);
    await this.#correct(this.toolbox.bounded(objection), FINISH.name);
  }

  async #correct(problem: string, futile: string): Promise<void> {
    this.#futile = futile;
    this.#history.add({ role: "user", content: problem });
    await this.host.emit({ type: "corrected", problem });
  }

  #record(message: Message): Promise<void> {
    this.#history.add(message);
    return this.host.record(message);
  }
}
