import type { Remote } from "../../core/confined.ts";
import { digestMessages, isDigest, summaryRequest, summaryTokens } from "./digest.ts";
import { History, tokensOf } from "./history.ts";
import type { ChatInput, LoopHost, LoopInput } from "./host.ts";
import type { Offer, Speaker } from "./speaker.ts";

/** Replaces a chat's earlier turns with a digest, at most once in a turn. */
export class Compactor {
  #hasNothingToGain: boolean;

  /** `system` is the system prompt as it would be made today, which a compaction is the time to take up. */
  constructor(
    private readonly input: LoopInput,
    private readonly chat: ChatInput,
    private readonly system: string,
    private readonly history: History,
    private readonly speaker: Speaker,
    private readonly host: Remote<LoopHost>,
  ) {
    // A digest comes with one answer.
    this.#hasNothingToGain = chat.turnStart <= (isDigest(history.messages[0]) ? 2 : 0);
  }

  async compactIfFull(offer: Offer): Promise<void> {
    const isFull = tokensOf(this.history.messages) > this.speaker.room(offer);
    if (isFull && !this.#hasNothingToGain) await this.compact(offer);
  }

  async compact(offer: Offer): Promise<void> {
    const { chat: { turnStart, sayings, compact: focus = "" }, history, speaker, host } = this;
    const size = (): number => speaker.fixedTokens(offer) + tokensOf(history.messages);
    const [before, room, earlier] = [size(), speaker.room(offer), history.messages.slice(0, turnStart)];
    await host.emit({ type: "compacting" });
    // Asked at the end of the prompt that the server has read already.
    const asked = new History([...earlier, summaryRequest(focus)]);
    const summary = await speaker.aside(asked, offer, summaryTokens(room));
    history.replaceFirst(turnStart, digestMessages(earlier, sayings, summary, room));
    speaker.system = this.system;
    this.#hasNothingToGain = true;
    await host.noteShown(this.system, [...history.messages]);
    await host.emit({ type: "compacted", before, after: size() });
    await host.emit({ type: "context_used", tokens: size(), of: this.input.model.contextTokens });
  }
}
