import { type Component, visibleWidth } from "@earendil-works/pi-tui";
import { describe } from "../../core/events/describe.ts";
import type { LexEvent } from "../../core/events/event.ts";
import { formatDuration } from "../../core/units.ts";
import { oneLine } from "../../core/text.ts";
import { OWN_COMMAND } from "../commands/shell_line.ts";
import type { Controller } from "../controller.ts";
import type { ChatEvent } from "../session/front.ts";
import type { ChatSession } from "../session/session.ts";
import type { Look } from "./block.ts";
import { firstThatFits, fit, padded } from "./lines.ts";

const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
export const FRAME_MS = 100;
const HINTS = ["Shift+Tab mode · Ctrl+P settings · /help", "/help"];
const QUEUED_SHOWN = 2;
const CONTEXT_NEARLY_FULL = 80;

/** Above the editor: what is going on, for how long, how to stop it, and what waits for it. */
export class ActivityLine implements Component {
  #doing = "";
  /** How far /fix, /sweep or /cover is. It stays while the steps under it change. */
  #progress = "";

  constructor(private readonly look: Look, private readonly controller: Controller) {}

  show(event: ChatEvent | LexEvent): void {
    if (event.type === "user_said") this.#doing = "Working";
    else if (event.type === "step_started" || event.type === "compacted") this.#doing = "Reading";
    else if (event.type === "reasoning_delta") this.#doing = "Reasoning";
    else if (event.type === "text_delta") this.#doing = "Writing";
    else if (event.type === "tool_started") {
      this.#doing = `Running ${event.tool === OWN_COMMAND ? event.summary : event.tool}`;
    } else if (["testing", "generating", "waiting", "compacting"].includes(event.type)) {
      this.#doing = describe(event as LexEvent)!.text;
    } else if (event.type === "sites" || event.type === "covering") this.#progress = describe(event)!.text;
    if (event.type === "user_said") this.#progress = "";
  }

  render(width: number): string[] {
    const { theme, view } = this.look;
    const { busySince, queued } = this.controller;
    if (busySince === undefined) return [];
    const ms = performance.now() - busySince;
    const mark = view.reducedMotion ? "•" : SPINNER[Math.floor(ms / FRAME_MS) % SPINNER.length]!;
    const tail = ` ${formatDuration(Math.floor(ms / 1000))} · Esc cancels`;
    const waiting = queued.length > QUEUED_SHOWN ? [`${queued.length} messages`] : queued;
    return [
      `${theme.accent(mark)} ${fit(oneLine(this.#doing), width - 2 - tail.length)}${theme.dim(tail)}`,
      ...this.#progress ? [`  ${oneLine(this.#progress)}`] : [],
      ...waiting.map((line) => theme.dim(`  Next: ${oneLine(line)}`)),
    ].map((line) => fit(line, width));
  }

  invalidate(): void {}
}

/** The last line: mode, model and context used, with as much else as fits. */
export class Footer implements Component {
  constructor(private readonly look: Look, private readonly session: ChatSession) {}

  render(width: number): string[] {
    const { theme } = this.look;
    const { mode, profile, context } = this.session.state;
    const percent = Math.round(100 * context.tokens / (context.of || 1));
    const join = (...parts: (string | false | undefined)[]): string =>
      parts.filter(Boolean).join(theme.dim(" · "));
    const lead = join(theme.bold(theme.mode[mode](mode)), this.session.yolo && theme.bad("yolo"));
    const name = oneLine(this.session.modelName ?? "no model");
    const used = (text: string): string => (percent >= CONTEXT_NEARLY_FULL ? theme.caution : theme.dim)(text);
    const left = firstThatFits([
      join(lead, profile && oneLine(profile), name, used(`${percent}% of context`)),
      join(lead, fit(name, width - visibleWidth(join(lead, " ", `${percent}%`)) + 1), used(`${percent}%`)),
    ], width);
    const room = width - visibleWidth(left);
    const hints = this.session.memory.learning ? ["updating memory"] : HINTS;
    const hint = hints.find((hint) => hint.length + 2 <= room);
    return [hint ? padded(left, width - hint.length) + theme.dim(hint) : left];
  }

  invalidate(): void {}
}
