import { explain, invalid, toLexError } from "../../core/errors.ts";
import type { Job } from "../../core/job.ts";
import { clip } from "../../core/text.ts";
import { installedName } from "../../model/choice/catalog.ts";
import { refuseCloudName } from "../../model/choice/choose.ts";
import { findEndpoint } from "../../model/servers/endpoint.ts";
import { apiOf, describeModel } from "../../model/servers/registry.ts";
import type { Endpoint } from "../../model/model.ts";
import type { Fact } from "../../store/facts.ts";
import type { Store } from "../../store/store.ts";
import type { Conversation } from "../conversation.ts";
import { drawFacts } from "./draw_facts.ts";
import { recall, type Recalled } from "./recall.ts";

const BATCH = 16;
const MAX_EMBEDDED_CHARS = 2000;

/** Recall before a turn, and learning after it. A failure here is a warning: the chat goes on without it. */
export class Memory {
  /** Unset, earlier chats are neither read nor learned from, and only saved facts are recalled. */
  readonly #model: string | undefined;
  readonly #warned = new Set<string>();
  #pending = 0;
  #endpoint?: Endpoint;
  #interrupt = new AbortController();
  #background: Promise<void> = Promise.resolve();

  constructor(
    private readonly job: Job,
    private readonly store: Store,
    private readonly conversation: Pick<Conversation, "complete" | "shows">,
    private readonly onLearned: (fact: Fact) => void,
  ) {
    this.#model = job.config.settings.recall_model;
  }

  async recall(text: string, chat: string, signal: AbortSignal): Promise<Recalled> {
    const model = this.#model;
    const vectors = model ? await this.#embed(model, [text], signal).catch((e) => this.#warn(e, signal)) : [];
    const embedding = model && vectors?.[0] ? { model, vector: vectors[0] } : undefined;
    const maxTokens = this.job.config.settings.recall_tokens;
    return recall(this.store, {
      text,
      chat,
      embedding,
      maxTokens,
      isShown: (line) => this.conversation.shows(line),
    });
  }

  /** In the background: embeds what is not yet embedded, then draws facts out of `said`. */
  learn(said?: string): void {
    const model = this.#model;
    if (!model) return;
    const signal = AbortSignal.any([this.job.signal, this.#interrupt.signal]);
    this.#pending++;
    this.#background = this.#background.then(async () => {
      await this.#embedMissing(model, signal);
      if (said === undefined) return;
      const known = new Set(this.store.facts.list().map(({ id }) => id));
      for (const text of await drawFacts(this.conversation, said, signal)) {
        const fact = this.store.facts.save(text);
        if (!known.has(fact.id)) this.onLearned(fact);
        known.add(fact.id);
      }
    }).catch((error) => this.#warn(error, signal)).finally(() => this.#pending--);
  }

  get learning(): boolean {
    return this.#pending > 0;
  }

  /** Frees the model server for the user. What was not embedded is picked up by the next `learn`. */
  interrupt(): void {
    this.#interrupt.abort();
    this.#interrupt = new AbortController();
  }

  /** Resolves when the background work has ended. */
  settled(): Promise<void> {
    return this.#background;
  }

  async #embedMissing(model: string, signal: AbortSignal): Promise<void> {
    while (true) {
      signal.throwIfAborted();
      const passages = this.store.embeddings.missing(model, BATCH);
      if (passages.length === 0) return;
      const vectors = await this.#embed(model, passages.map(({ text }) => text), signal);
      this.store.embeddings.add(
        model,
        passages.map(({ entry }, index) => ({ entry, vector: vectors[index]! })),
      );
    }
  }

  async #embed(model: string, texts: string[], signal: AbortSignal): Promise<number[][]> {
    if (!this.#endpoint) {
      refuseCloudName(model);
      const endpoint = await findEndpoint({ ...this.job, signal });
      if ((await describeModel(endpoint, model, signal)).cloud) {
        throw invalid(`${model} runs in a cloud`, "Set recall_model to a local embedding model.");
      }
      this.#endpoint = endpoint;
    }
    const { embed } = apiOf(this.#endpoint);
    if (!embed) {
      throw invalid("lex cannot get embeddings from this server", "Use Ollama, or unset recall_model.");
    }
    const clipped = texts.map((text) => clip(text, MAX_EMBEDDED_CHARS));
    return await embed(this.#endpoint, installedName(model), clipped, signal);
  }

  #warn(error: unknown, signal: AbortSignal): undefined {
    const message = `Recall from earlier chats failed: ${explain(toLexError(error))}`;
    if (signal.aborted || this.#warned.has(message)) return;
    this.#warned.add(message);
    this.job.emit({ type: "warning", message });
  }
}
