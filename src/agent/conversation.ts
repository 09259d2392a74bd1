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
import { takeChatTurn, type Turn, type TurnRequest, type TurnSetting } from "./chat/take_turn.ts";
import { catchUp, emptyWindow, rewind, shownMessages } from "./chat/window.ts";
import { gatherGuidance } from "./guidance/guidance.ts";
import { loadProfile } from "./guidance/profiles.ts";
import { findSkills, skillNamed } from "./guidance/skills.ts";
import { type ConversationState, stateFrom } from "./conversation_state.ts";
import { logged } from "./log.ts";
import { Servers } from "./mcp_clients/servers.ts";
import type { ReplyTask } from "./loop.worker.ts";

export interface ConversationOptions extends Pick<TurnSetting, "approve" | "tools"> {
  /** What is left out starts fresh. A tool call that has no result is answered as interrupted. */
  state?: Partial<ConversationState>;
  /** Called, and awaited, after each new message and each switch. */
  onStep?(state: ConversationState): void | Promise<void>;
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
   * One turn, whose commands end with it. The model is shown `context` before `text`, but it is no part of the
   * messages. An abort ends it as `cancelled`. A failing model server throws, with the messages and edits so far kept.
   */
  send(
    text: string,
    { signal, context = [] }: { signal?: AbortSignal; context?: string[] } = {},
  ): Promise<Turn> {
    return this.#take({ text, context }, signal);
  }

  /** Replaces the prompt's messages with a digest, as happens by itself when the context is full. */
  compact(focus: string, signal: AbortSignal): Promise<Turn> {
    return this.#take({ compact: focus }, signal);
  }

  /** Makes the model forget its latest turn on `text`. The messages keep it. */
  forget(text: string): void {
    this.#refuseIfBusy();
    const window = this.#state.window ??= emptyWindow();
    catchUp(window, this.#state.messages);
    rewind(window, text);
  }

  /** Whether `text` is in the model's prompt already. */
  shows(text: string): boolean {
    const { window = emptyWindow(), messages } = this.#state;
    return shownMessages(window, messages).some(({ content }) => content.includes(text));
  }

  async #take(request: TurnRequest, cancel: AbortSignal | undefined): Promise<Turn> {
    this.#refuseIfBusy();
    const signal = AbortSignal.any([this.job.signal, this.#closing.signal, ...cancel ? [cancel] : []]);
    const setting = {
      ...this.options,
      state: this.#state,
      servers: this.mcp,
      onStep: () => this.#change({}),
    };
    try {
      return await (this.#turn = takeChatTurn({ ...this.job, signal }, setting, request));
    } finally {
      this.#turn = undefined;
    }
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

  setTests(test: string[]): Promise<void> {
    return this.#change({ test });
  }

  /** Undefined has routing choose afresh. */
  async setModel(tag: string | undefined): Promise<void> {
    if (tag === undefined) await this.#change({ pinnedModel: undefined, model: undefined });
    else await this.#change({ pinnedModel: (await this.#modelFor(tag)).name });
  }

  async setProfile(name: string | undefined): Promise<void> {
    const { profile } = await gatherGuidance(this.job, { profile: name });
    this.mcp.allow(profile?.mcp_servers);
    // The model so far may be the choice of the profile that is left.
    await this.#change({ profile: name, ...this.#state.profile ? { model: undefined } : {} });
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
