import type { Mode } from "../core/config/agent_settings.ts";
import { invalid } from "../core/errors.ts";
import type { ServerState } from "../core/events/agent.ts";
import { Confined } from "../core/confined.ts";
import type { Job } from "../core/job.ts";
import { chooseModel } from "../model/choice/choose.ts";
import { findEndpoint } from "../model/servers/endpoint.ts";
import { hasCode } from "../model/errors.ts";
import { chatModels } from "../model/servers/registry.ts";
import type { Message, Model, ModelInfo } from "../model/model.ts";
import { takeTurn } from "../model/turn.ts";
import { PathGuard } from "../workspace/guard.ts";
import { gatherGuidance } from "./guidance/guidance.ts";
import { listProfiles, loadProfile } from "./guidance/profiles.ts";
import { findSkills, skillNamed } from "./guidance/skills.ts";
import type {
  Conversation,
  ConversationOptions,
  ConversationState,
  Counters,
  Described,
  ExtraTool,
  Turn,
} from "./conversation.ts";
import { logged } from "./log.ts";
import { Servers } from "./mcp_clients/servers.ts";
import { TurnEdits } from "../run/apply/turn_edits.ts";
import { WorkingTreeSite } from "./sites/working_tree_site.ts";
import type { ReplyTask } from "./loop.worker.ts";
import { type Permit, permitBy } from "./tools/approval.ts";
import { INTERRUPTED, type Tool } from "./tools/tool.ts";
import { type Effort, noEffort, outOfTime, runTurn, withDeadline } from "./turn.ts";

/** Adds a result for each of the last calls that has none: a server refuses a history with such a gap. */
function answerOpenCalls(messages: Message[]): void {
  const at = messages.findLastIndex(({ role }) => role !== "tool");
  const last = messages[at];
  if (last?.role !== "assistant") return;
  for (const { id, name } of last.toolCalls?.slice(messages.length - 1 - at) ?? []) {
    messages.push({ role: "tool", toolName: name, toolCallId: id, content: INTERRUPTED });
  }
}

function stateFrom(job: Job, given: Partial<ConversationState> = {}): ConversationState {
  const {
    messages = [],
    mode = "build",
    skills = [],
    counters = { turns: 0, steps: 0, toolCalls: 0, tokens: { prompt: 0, output: 0 }, modelSeconds: 0 },
    context = { tokens: 0, of: job.config.settings.num_ctx },
    runs = [],
    ...rest
  } = structuredClone(given);
  answerOpenCalls(messages);
  return { ...rest, messages, mode, skills, counters, context, runs };
}

const countersAfter = (before: Counters, effort: Effort, added: readonly Message[]): Counters => ({
  turns: before.turns + 1,
  steps: before.steps + effort.steps,
  toolCalls: before.toolCalls + added.filter(({ role }) => role === "tool").length,
  tokens: {
    prompt: before.tokens.prompt + effort.tokens.prompt,
    output: before.tokens.output + effort.tokens.output,
  },
  modelSeconds: before.modelSeconds + effort.modelSeconds,
});

const asTool = (extra: ExtraTool, permit: Permit, signal: AbortSignal): Tool => ({
  ...extra,
  effect: extra.changes ? "edits" : "reads",
  async run(call) {
    if (extra.changes) await permit(call, "extra");
    return { ok: true, output: await extra.run(call.arguments, signal) };
  },
});

class WorkingConversation implements Conversation {
  readonly #closing = new AbortController();
  #state: ConversationState;
  #turn: Promise<Turn> | undefined;

  constructor(
    private readonly job: Job,
    private readonly options: ConversationOptions,
    private readonly mcp: Servers,
  ) {
    this.#state = stateFrom(job, options.state);
  }

  get state(): ConversationState {
    return structuredClone(this.#state);
  }

  restore(state: Partial<ConversationState>): void {
    this.#refuseIfBusy();
    this.#state = stateFrom(this.job, state);
  }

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
      await using site = new WorkingTreeSite(job, await PathGuard.open(job.root), permit, edits);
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
        site,
        servers: this.mcp,
        permit,
        tools: (this.options.tools ?? []).map((extra) => asTool(extra, permit, job.signal)),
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
    if (ending === "finished") return { ending, answer: outcome.text, message: "", run };
    const advice = ending === "cancelled" ? "" : " Say how to go on.";
    return { ending, answer: "", message: `${outcome.text.replace(/\.$/, "")}.${advice}`, run };
  }

  async complete(...[request, signal]: Parameters<Conversation["complete"]>): Promise<string> {
    const model = await this.currentModel();
    using _turn = await takeTurn({ ...this.job, signal }, model.endpoint);
    using confined = new Confined(this.job.root, model.endpoint.url);
    return await confined.run<ReplyTask>("agent", { model, request }, {}, signal);
  }

  setMode(mode: Mode): Promise<void> {
    return this.#change({ mode });
  }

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

  async currentModel(): Promise<Model> {
    const { pinnedModel, profile, model } = this.#state;
    const ofProfile = profile === undefined ? undefined : (await loadProfile(this.job, profile)).model;
    const pinned = pinnedModel ?? ofProfile;
    return await this.#modelFor(pinned ?? model).catch((error) => {
      if (pinned || !model || !hasCode(error, "model_missing")) throw error;
      return this.#modelFor(undefined);
    });
  }

  async listModels(): Promise<ModelInfo[]> {
    return await chatModels(await findEndpoint(this.job), this.job.signal);
  }

  listProfiles(): Promise<Described[]> {
    return listProfiles(this.job);
  }

  async listSkills(): Promise<Described[]> {
    return (await findSkills(this.job)).map(({ name, description }) => ({ name, description }));
  }

  servers(): ServerState[] {
    return this.mcp.states;
  }

  retryServers(): void {
    this.mcp.retry();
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
  return new WorkingConversation(job, options, servers);
}
