import type { Mode } from "../core/config/agent_settings.ts";
import { invalid } from "../core/errors.ts";
import { Confined } from "../core/confined.ts";
import type { Job } from "../core/job.ts";
import { chooseModel } from "../model/choice/choose.ts";
import { findEndpoint } from "../model/servers/endpoint.ts";
import { hasCode } from "../model/errors.ts";
import { chatModels } from "../model/servers/registry.ts";
import type { ChatRequest, Message, Model, ModelInfo } from "../model/model.ts";
import { takeTurn } from "../model/turn.ts";
import { PathGuard } from "../workspace/guard.ts";
import { gatherGuidance } from "./guidance/guidance.ts";
import { loadProfile } from "./guidance/profiles.ts";
import { findSkills, skillNamed } from "./guidance/skills.ts";
import { answerOpenCalls, type ConversationState, countersAfter, stateFrom } from "./conversation_state.ts";
import { logged } from "./log.ts";
import { Servers } from "./mcp_clients/servers.ts";
import type { Run } from "../run/record/run.ts";
import { TurnEdits } from "../run/apply/turn_edits.ts";
import { WorkingTreeWorkplace } from "./workplaces/on_working_tree.ts";
import type { ReplyTask } from "./loop.worker.ts";
import { type Approve, type Permit, permitBy } from "./tools/approval.ts";
import type { Tool } from "./tools/tool.ts";
import { noEffort, outOfTime, runTurn, withDeadline } from "./turn.ts";

export interface ConversationOptions {
  /** What is left out starts fresh. A tool call that has no result is answered as interrupted. */
  state?: Partial<ConversationState>;
  /** Asked before each write, command, MCP call and changing extra tool. Unset, these are refused. */
  approve?: Approve;
  /** Called, and awaited, after each new message and each switch. */
  onStep?(state: ConversationState): void | Promise<void>;
  /** The front's own tools. One that changes something asks `permit` first, as `extra`. */
  tools?(permit: Permit): Tool[];
}

export interface Turn {
  /** `stuck`: the model kept repeating a call, or kept sending unusable replies. */
  ending: "finished" | "cancelled" | "out_of_steps" | "out_of_time" | "stuck";
  /** Why it did not finish, and what to do. The answer of one that did is the last message. */
  message: string;
  /** The turn's edits, when it made any: an applied run of kind `chat`, which `undoRun` takes back. */
  run?: Run;
}

/**
 * The agent on the working tree; `openConversation` makes one. Events go to the job's `emit`.
 * One turn runs at a time, and a switch holds from the next. A switch to an unknown name throws.
 */
export class Conversation implements AsyncDisposable {
  readonly #closing = new AbortController();
  #state: ConversationState;
  #turn: Promise<Turn> | undefined;

  constructor(
    private readonly job: Job,
    private readonly options: ConversationOptions,
    readonly mcp: Servers,
  ) {
    this.#state = stateFrom(job, options.state);
  }

  /** A copy. */
  get state(): ConversationState {
    return structuredClone(this.#state);
  }

  /** Starts again from `state`, keeping the MCP connections. */
  restore(state: Partial<ConversationState>): void {
    this.#refuseIfBusy();
    this.#state = stateFrom(this.job, state);
  }

  /**
   * One turn, whose commands end with it. `context` is shown to the model for this turn alone.
   * An abort ends it as `cancelled`. A failing model server throws, with the messages and edits so far kept.
   */
  async send(
    text: string,
    { signal, context }: { signal?: AbortSignal; context?: string } = {},
  ): Promise<Turn> {
    this.#refuseIfBusy();
    const signals = [this.job.signal, this.#closing.signal, ...signal ? [signal] : []];
    try {
      return await (this.#turn = this.#take(text, context, AbortSignal.any(signals)));
    } finally {
      this.#turn = undefined;
    }
  }

  async #take(text: string, context: string | undefined, cancel: AbortSignal): Promise<Turn> {
    const state = this.#state;
    const job = withDeadline({
      ...this.job,
      signal: cancel,
      emit: (event) => {
        if (event.type === "context_used") state.context = { tokens: event.tokens, of: event.of };
        this.job.emit(event);
      },
    });
    const { counters, model: previous, mode, messages, runs } = state;
    const [effort, firstNew] = [noEffort(), messages.length];
    using edits = new TurnEdits(job, text);
    const save = (): Promise<void> =>
      this.#change({
        counters: countersAfter(counters, effort, messages.slice(firstNew)),
        model: effort.model || previous,
        runs: edits.run?.record.applied ? [...runs, edits.run.id] : runs,
      });
    let outcome: { ending: Turn["ending"]; text: string };
    try {
      messages.push({ role: "user", content: text });
      await save();
      const guidance = await gatherGuidance(job, state);
      const permit = permitBy(this.options.approve, [], job.signal);
      await using workplace = new WorkingTreeWorkplace(job, await PathGuard.open(job.root), permit, edits);
      const need = { mode, task: text, pinned: state.pinnedModel ?? guidance.profile?.model, previous };
      this.mcp.allow(guidance.profile?.mcp_servers);
      outcome = await runTurn(job, {
        need,
        choice: await chooseModel(job, need),
        messages,
        onMessage: save,
        guidance,
        notes: context ? [context] : [],
        limits: {},
        workplace,
        servers: this.mcp,
        permit,
        tools: this.options.tools?.(permit) ?? [],
        effort,
      });
    } catch (error) {
      if (!job.signal.aborted) throw error;
      outcome = cancel.aborted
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

  /** One reply to `text` from the conversation's model, with no tools, history or events. */
  async complete(
    instructions: string,
    text: string,
    limits: Pick<ChatRequest, "maxOutputTokens" | "format">,
    signal: AbortSignal,
  ): Promise<string> {
    const messages: Message[] = [{ role: "system", content: instructions }, { role: "user", content: text }];
    const model = await this.currentModel();
    using _turn = await takeTurn({ ...this.job, signal }, model.endpoint);
    using confined = new Confined(this.job.root, model.endpoint.url);
    return await confined.run<ReplyTask>("agent", { model, request: { messages, ...limits } }, {}, signal);
  }

  setMode(mode: Mode): Promise<void> {
    return this.#change({ mode });
  }

  /** Undefined goes back to routing. */
  async setModel(tag: string | undefined): Promise<void> {
    await this.#change({ pinnedModel: tag === undefined ? undefined : (await this.#modelFor(tag)).name });
  }

  async setProfile(name: string | undefined): Promise<void> {
    const { profile } = await gatherGuidance(this.job, { profile: name });
    this.mcp.allow(profile?.mcp_servers);
    await this.#change({ profile: name });
  }

  async loadSkill(name: string): Promise<void> {
    skillNamed(await findSkills(this.job), name);
    await this.#change({ skills: [...new Set([...this.#state.skills, name])] });
  }

  async unloadSkill(name: string): Promise<void> {
    const { skills } = this.#state;
    if (!skills.includes(name)) {
      throw invalid(`The skill "${name}" is not loaded`, `Loaded: ${skills.join(", ") || "none"}.`);
    }
    await this.#change({ skills: skills.filter((skill) => skill !== name) });
  }

  /** The pinned model, else the last one used, else what routing would choose now. */
  async currentModel(): Promise<Model> {
    const { pinnedModel, profile, model } = this.#state;
    const ofProfile = profile === undefined ? undefined : (await loadProfile(this.job, profile)).model;
    const pinned = pinnedModel ?? ofProfile;
    return await this.#modelFor(pinned ?? model).catch((error) => {
      if (pinned || !model || !hasCode(error, "model_missing")) throw error;
      return this.#modelFor(undefined);
    });
  }

  /** The installed local models that can chat. */
  async listModels(): Promise<ModelInfo[]> {
    return await chatModels(await findEndpoint(this.job), this.job.signal);
  }

  async #modelFor(pinned: string | undefined): Promise<Model> {
    return (await chooseModel(this.job, { mode: this.#state.mode, pinned })).model;
  }

  async #change(fields: Partial<ConversationState>): Promise<void> {
    Object.assign(this.#state, fields);
    await this.options.onStep?.(this.state);
  }

  #refuseIfBusy(): void {
    if (this.#turn) throw invalid("A turn is still running", "Wait for it, or cancel it.");
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#closing.abort();
    await this.#turn?.catch(() => {});
    await this.mcp[Symbol.asyncDispose]();
  }
}

/** Starts connecting the MCP servers, and does not need the model server until the first turn. */
export async function openConversation(given: Job, options: ConversationOptions = {}): Promise<Conversation> {
  const job = logged(given, "chat");
  const servers = await Servers.open(job);
  const name = options.state?.profile;
  // A saved chat opens even if its profile has gone; its first turn says so.
  const allowed = name === undefined
    ? undefined
    : await loadProfile(job, name).then((found) => found.mcp_servers, () => []);
  servers.allow(allowed);
  return new Conversation(job, options, servers);
}
