import { join } from "node:path";
import type { ConversationState } from "../../agent/conversation_state.ts";
import { invalid } from "../../core/errors.ts";
import type { LexEvent } from "../../core/events/event.ts";
import type { Job } from "../../core/job.ts";
import { tryLock } from "../../core/lock.ts";
import { oneLine } from "../../core/text.ts";
import type { ChatEntry, StoredChat } from "../../store/chats.ts";
import type { Store } from "../../store/store.ts";
import type { ChatEvent } from "./front.ts";

const MAX_TITLE_CHARS = 60;

export type ChatState = Partial<Omit<ConversationState, "messages">>;
export type ChatContent = StoredChat<ChatState>;

function titleOf(text: string): string {
  const characters = [...oneLine(text)];
  return characters.slice(0, MAX_TITLE_CHARS).join("") + (characters.length > MAX_TITLE_CHARS ? "…" : "");
}

/** The events that show a saved entry as it was shown when it happened. */
export function replay({ message, card, aside }: ChatEntry): (ChatEvent | LexEvent)[] {
  if (message.role === "assistant") {
    return [{ type: "reply_finished", text: message.content, reasoning: message.thinking ?? "" }];
  }
  if (message.role !== "tool") return aside ? [] : [{ type: "user_said", text: message.content }];
  const call = { id: message.toolCallId, tool: message.toolName };
  return [
    { type: "tool_started", ...call, summary: card?.summary ?? "", arguments: {} },
    { type: "tool_finished", ...call, ok: card?.ok ?? false, output: message.content, diff: card?.diff },
  ];
}

/** Two processes that appended to one chat would weave their turns together. */
export async function holdChat(job: Job, id: string): Promise<Disposable> {
  const held = await tryLock(join(job.config.folders.cache, "locks", `chat-${id}`));
  if (!held) throw invalid(`Chat ${id} is open in another terminal`, "Close it there, or start a new chat.");
  return held;
}

/** The open chat's record in the store. A chat in which nothing was said is never written. */
export class SavedChat implements Disposable {
  readonly #cards = new Map<string, NonNullable<ChatEntry["card"]>>();
  #typed?: string;

  private constructor(
    readonly id: string,
    readonly content: ChatContent,
    private readonly store: Store,
    private readonly hold: Disposable,
  ) {}

  static async create(job: Job, store: Store, content: ChatContent): Promise<SavedChat> {
    const id = crypto.randomUUID().slice(0, 8);
    const titled = { ...content, title: titleOf(content.title) };
    if (content.entries.length > 0) store.chats.append(id, titled);
    return new SavedChat(id, titled, store, await holdChat(job, id));
  }

  static async reopen(job: Job, store: Store, prefix: string): Promise<SavedChat> {
    const id = store.chats.find(prefix);
    using undo = new DisposableStack();
    const hold = undo.use(await holdChat(job, id));
    const saved = new SavedChat(id, store.chats.load(id), store, hold);
    undo.move();
    return saved;
  }

  get conversationState(): Partial<ConversationState> {
    return { ...this.content.state, messages: this.content.entries.map(({ message }) => message) };
  }

  /** Tells the user's own message from those that lex writes in their role. */
  expectUser(text: string): void {
    this.#typed = text;
  }

  /** Keeps what a tool's card shows until its result is saved. */
  observe(event: LexEvent): void {
    if (event.type === "tool_started") this.#cards.set(event.id, { summary: event.summary, ok: false });
    if (event.type === "tool_finished") {
      const summary = this.#cards.get(event.id)?.summary ?? "";
      this.#cards.set(event.id, { summary, ok: event.ok, diff: event.diff });
    }
  }

  save({ messages, ...state }: ConversationState): void {
    const entries = messages.slice(this.content.entries.length).map((message): ChatEntry => {
      if (message.role === "user" && message.content !== this.#typed) return { message, aside: true };
      const card = message.role === "tool" ? this.#cards.get(message.toolCallId) : undefined;
      return card ? { message, card } : { message };
    });
    const title = this.content.title || titleOf(entries.find(({ aside }) => !aside)?.message.content ?? "");
    if (messages.length > 0) this.store.chats.append(this.id, { title, state, entries });
    Object.assign(this.content, { title, state, entries: [...this.content.entries, ...entries] });
  }

  [Symbol.dispose](): void {
    this.hold[Symbol.dispose]();
  }
}
