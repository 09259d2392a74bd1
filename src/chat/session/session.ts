import { attach, mentionsIn } from "../../agent/chat/attachments.ts";
import { type Conversation, openConversation } from "../../agent/conversation.ts";
import type { ConversationState } from "../../agent/conversation_state.ts";
import { factLine, factTools } from "../../agent/memory/fact_tools.ts";
import { Memory } from "../../agent/memory/memory.ts";
import type { Mode } from "../../core/config/agent_settings.ts";
import { invalid, LexError } from "../../core/errors.ts";
import type { LexEvent } from "../../core/events/event.ts";
import type { Job } from "../../core/job.ts";
import type { RunRecord } from "../../run/record/record.ts";
import type { Fact } from "../../store/facts.ts";
import { Store } from "../../store/store.ts";
import { Consents } from "./approval.ts";
import type { Front } from "./front.ts";
import { type ChatContent, replay, SavedChat } from "./saved_chat.ts";

export interface ChatSessionOptions {
  /** A chat's id or a prefix of it; true for the latest. */
  resume?: string | true;
  mode?: Mode;
  model?: string;
  profile?: string;
  yolo?: boolean;
  /** The commands that judge each turn's edits. */
  test?: string[];
}

function latestChat(store: Store): string {
  const latest = store.chats.list()[0];
  if (!latest) throw invalid("This repository has no saved chat to continue", "Start one with `lex chat`.");
  return latest.id;
}

function changeNotice({ files, status, message }: RunRecord): string {
  const changed = files.map(({ path, added, removed }) => `${path} +${added} -${removed}`).join(", ");
  const verdict = status === "verified" || status === "unproven" ? `\n${status}: ${message}` : "";
  return `Changed ${changed} · /undo takes it back${verdict}`;
}

/** A conversation that is saved at every step, with the repository's memory: what the commands work on. */
export class ChatSession implements AsyncDisposable {
  readonly job: Job;
  readonly #resources = new AsyncDisposableStack();
  readonly consents: Consents;
  saved!: SavedChat;
  conversation!: Conversation;
  memory!: Memory;
  #expectedModel?: string;
  /** As of the last step. Unlike the conversation's own, it costs nothing to read for each frame. */
  state!: ConversationState;

  private constructor(job: Job, readonly store: Store, readonly front: Front, readonly yolo: boolean) {
    this.job = { ...job, emit: (event) => this.#observe(event) };
    this.consents = new Consents(store, front, yolo);
    this.#resources.use(store);
  }

  static async open(job: Job, front: Front, options: ChatSessionOptions): Promise<ChatSession> {
    const store = await Store.open(job.config.folders, job.root);
    const session = new ChatSession(job, store, front, options.yolo ?? false);
    try {
      await session.#start(options);
      return session;
    } catch (error) {
      await session[Symbol.asyncDispose]();
      throw error;
    }
  }

  async #start({ resume, mode, model, profile, test }: ChatSessionOptions): Promise<void> {
    if (test?.some((command) => !command.trim())) throw invalid("A test command is empty", "Give a command.");
    const { job, store } = this;
    this.saved = resume === undefined
      ? await SavedChat.create(job, store, { title: "", state: {}, entries: [] })
      : await SavedChat.reopen(job, store, resume === true ? latestChat(store) : resume);
    this.#resources.defer(() => this.saved[Symbol.dispose]());
    this.conversation = this.#resources.use(
      await openConversation(job, {
        state: this.saved.conversationState,
        approve: (request, signal) => this.consents.approve(request, signal),
        onStep: (state) => this.#save(state),
        tools: (permit) => factTools(store.facts, permit),
      }),
    );
    const onLearned = (fact: Fact): void => this.notice(`Remembered ${factLine(fact)}`);
    this.memory = new Memory(job, store, this.conversation, onLearned);
    this.#resources.defer(async () => {
      this.memory.interrupt();
      await this.memory.settled();
    });
    this.#adopt();
    if (mode) await this.conversation.setMode(mode);
    if (test) await this.conversation.setTests(test);
    if (profile) await this.conversation.setProfile(profile);
    if (model) await this.conversation.setModel(model);
  }

  get modelName(): string | undefined {
    return this.state.pinnedModel ?? this.state.model ?? this.#expectedModel;
  }

  get contextTokens(): number {
    return this.state.context.of || this.job.config.settings.num_ctx;
  }

  get lastAnswer(): string | undefined {
    return this.state.messages.findLast(({ role, content }) => role === "assistant" && content)?.content;
  }

  #observe(event: LexEvent): void {
    this.saved.observe(event);
    if (event.type === "context_used") this.state.context = { tokens: event.tokens, of: event.of };
    if (event.type === "model_chosen") this.state.model = event.model;
    this.front.show(event);
  }

  /** A tool call that a kill left without a result has just been answered as interrupted. */
  #adopt(): void {
    this.state = this.conversation.state;
    if (this.state.messages.length > this.saved.content.entries.length) this.saved.save(this.state);
  }

  #save(state: ConversationState): void {
    this.state = state;
    this.saved.save(state);
    this.front.show({ type: "state_changed" });
  }

  notice(text: string): void {
    this.front.show({ type: "notice", text });
  }

  /** Looks up the model that would answer, so that a server that is down is known before the first message. */
  async findModel(): Promise<void> {
    const { name } = await this.conversation.currentModel();
    this.#expectedModel = name;
    this.front.show({ type: "state_changed" });
  }

  /** Shows the open chat from its start. */
  replay(): void {
    this.front.show({ type: "chat_opened" });
    for (const event of this.saved.content.entries.flatMap(replay)) this.front.show(event);
  }

  /** One turn. It throws when the turn ends without an answer, after all of it is saved. */
  async say(text: string, signal: AbortSignal): Promise<void> {
    this.memory.interrupt();
    await this.memory.settled();
    const { text: recalled, facts, passages } = await this.memory.recall(text, this.saved.id, signal);
    if (recalled) this.front.show({ type: "recalled", facts, passages });
    const attached = await attach(this.job, mentionsIn(text), this.contextTokens);
    if (attached.length > 0) this.notice(`Attached ${attached.map(({ name }) => name).join(", ")}`);
    const context = [recalled, ...attached.map(({ text }) => text)].filter((text) =>
      !this.conversation.shows(text)
    );
    this.saved.expectUser(text);
    const turn = await this.conversation.send(text, { signal, context })
      .finally(() => this.#save(this.conversation.state));
    const record = turn.run?.record;
    if (record) this.notice(changeNotice(record));
    if (turn.ending === "cancelled") throw new DOMException("The turn was cancelled", "AbortError");
    if (turn.ending !== "finished") throw new LexError("failed", "The model did not finish", turn.message);
    if (record?.status === "failed") throw new LexError("failed", "The edits fail the tests", record.message);
    this.memory.learn(this.state.mode === "build" ? text : undefined);
  }

  /** Adds a note in the user's voice, which the model reads with their next message. */
  tellModel(note: string): void {
    this.noteEdits(this.state.runs, note);
  }

  /** Records a change to the files that the model did not make, and tells the model of it. */
  noteEdits(runs: string[], note?: string): void {
    const { messages, ...state } = this.conversation.state;
    if (note) messages.push({ role: "user", content: note });
    this.conversation.restore({ ...state, runs, messages });
    this.#save(this.conversation.state);
  }

  /** Leaves this chat, which stays saved, for a new one that starts with `content`. */
  async begin(content: ChatContent): Promise<void> {
    this.#switchTo(await SavedChat.create(this.job, this.store, content));
  }

  async resume(prefix: string): Promise<void> {
    if (this.store.chats.find(prefix) === this.saved.id) return;
    this.#switchTo(await SavedChat.reopen(this.job, this.store, prefix));
  }

  #switchTo(saved: SavedChat): void {
    this.saved[Symbol.dispose]();
    this.saved = saved;
    this.consents.leaveChat();
    this.conversation.restore(saved.conversationState);
    this.#adopt();
    this.replay();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#resources.disposeAsync();
  }
}
