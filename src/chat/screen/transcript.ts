import { Container, visibleWidth } from "@earendil-works/pi-tui";
import { describe } from "../../core/events/describe.ts";
import type { LexEvent } from "../../core/events/event.ts";
import { oneLine, plural } from "../../core/text.ts";
import type { ChatEvent } from "../session/front.ts";
import { FixedBlock, type Look } from "./block.ts";
import { drawDiff } from "./diff_lines.ts";
import { hang, inert, padded } from "./lines.ts";
import { Reasoning, Speech } from "./reply.ts";
import type { Style, Theme } from "./theme.ts";
import { ToolCard } from "./tool_card.ts";

const MIN_DETAIL_COLUMNS = 16;

/** Two columns, or each detail under its label where there is no room. */
function listingLines(rows: readonly string[][], width: number, theme: Theme): string[] {
  const cells = rows.map((row) => row.map(oneLine));
  const labelWidth = Math.max(...cells.map(([label]) => visibleWidth(label!))) + 2;
  return cells.flatMap(([label = "", detail = ""]) =>
    width - labelWidth - 2 >= MIN_DETAIL_COLUMNS
      ? hang(`  ${theme.accent(padded(label, labelWidth))}`, detail, width)
      : [...hang("  ", label, width, theme.accent), ...detail ? hang("    ", detail, width) : []]
  );
}

/** Everything said and done so far, built from events alone. */
export class Transcript extends Container {
  readonly #cards = new Map<string, ToolCard>();
  #reply?: { reasoning: Reasoning; speech: Speech };

  constructor(private readonly look: Look, private readonly greeting: (width: number) => string[]) {
    super();
  }

  toggleCards(): void {
    this.look.cardsOpen = !this.look.cardsOpen;
  }

  /** Whatever was still streaming or running will not go on. */
  settle(): void {
    this.#endReply();
    for (const card of this.#cards.values()) card.finish({ ok: false, output: "Interrupted" });
    this.#cards.clear();
  }

  show(event: ChatEvent | LexEvent): void {
    const { theme } = this.look;
    switch (event.type) {
      case "chat_opened":
        this.settle();
        this.clear();
        return this.#add(this.greeting);
      case "user_said":
        this.settle();
        return this.#say(theme.accent("› "), event.text, theme.bold);
      case "step_started":
        return this.#endReply();
      case "reasoning_delta":
        return this.#openReply().reasoning.append(event.text);
      case "text_delta":
        this.#openReply().reasoning.finish();
        return this.#openReply().speech.append(event.text);
      case "reply_finished":
        this.#openReply().reasoning.finish(event.reasoning);
        this.#openReply().speech.finish(event.text);
        return this.#endReply();
      case "tool_started":
        this.#cards.set(event.id, new ToolCard(this.look, event.tool, event.summary));
        return this.addChild(this.#cards.get(event.id)!);
      case "tool_output":
        return this.#cards.get(event.id)?.progress(event.tail);
      case "tool_finished":
        this.#cards.get(event.id)?.finish(event);
        return void this.#cards.delete(event.id);
      case "notice":
        return this.#say("  ", event.text, theme.dim);
      case "recalled": {
        const parts = [[event.facts, "fact"], [event.passages, "earlier message"]] as const;
        const found = parts.filter(([count]) => count > 0).map(([count, noun]) => plural(count, noun));
        return this.#say("  ", `Recalled ${found.join(" and ")}`, theme.dim);
      }
      case "warning":
        return this.#say(theme.caution("! "), event.message, theme.caution);
      case "problem":
        return this.#add((width) => [
          ...hang(theme.bad("✗ "), inert(event.message), width, theme.bad),
          ...hang("  ", inert(event.fix), width),
        ]);
      case "listing":
        return this.#titled(event.title, (width) => listingLines(event.rows, width, theme));
      case "diff":
        return this.#titled(
          event.title,
          (width) => drawDiff(event.diff, width - 2, theme).map((line) => `  ${line}`),
        );
      case "model_chosen":
      case "state_changed":
        return;
      default: {
        const description = describe(event);
        if (description && !description.passing) this.#say("  ", description.text, theme.dim);
      }
    }
  }

  #add(draw: (width: number) => string[]): void {
    this.addChild(new FixedBlock(this.look, draw));
  }

  #say(lead: string, text: string, style: Style): void {
    this.#add((width) => hang(lead, inert(text).trimEnd(), width, style));
  }

  #titled(title: string, draw: (width: number) => string[]): void {
    this.#add((width) => [...hang("  ", inert(title), width, this.look.theme.bold), ...draw(width)]);
  }

  #openReply(): { reasoning: Reasoning; speech: Speech } {
    if (!this.#reply) {
      this.#reply = { reasoning: new Reasoning(this.look), speech: new Speech(this.look) };
      this.addChild(this.#reply.reasoning);
      this.addChild(this.#reply.speech);
    }
    return this.#reply;
  }

  #endReply(): void {
    this.#reply?.reasoning.finish();
    this.#reply = undefined;
  }
}
