import type { Component, TuiMouseEvent, TuiMouseEventResult } from "@earendil-works/pi-tui";
import type { ChatView } from "../session/front.ts";
import { fit } from "./lines.ts";
import type { Theme } from "./theme.ts";

/** How the whole transcript is drawn. */
export interface Look {
  theme: Theme;
  view: ChatView;
  cardsOpen: boolean;
}

/** A piece of the transcript. It is drawn again only when it, the width or the look changes. */
export abstract class Block implements Component {
  #drawn?: { key: string; lines: string[] };

  constructor(protected readonly look: Look) {}

  protected abstract draw(width: number): readonly string[];

  render(width: number): readonly string[] {
    const { view, cardsOpen } = this.look;
    const key = [width, view.compact, view.reasoning, cardsOpen].join();
    if (this.#drawn?.key !== key) {
      const lines = this.draw(width).map((line) => fit(line, width));
      this.#drawn = { key, lines: lines.length === 0 || view.compact ? lines : ["", ...lines] };
    }
    return this.#drawn.lines;
  }

  invalidate(): void {
    this.#drawn = undefined;
  }
}

/** A block that never changes. */
export class FixedBlock extends Block {
  constructor(look: Look, protected readonly draw: (width: number) => readonly string[]) {
    super(look);
  }
}

/** A block that follows the key for its kind, and that a click folds or unfolds by itself. */
export abstract class FoldingBlock extends Block {
  #clicked?: { open: boolean; whileKindWas: boolean };

  protected abstract get kindIsOpen(): boolean;

  protected get open(): boolean {
    if (this.#clicked?.whileKindWas !== this.kindIsOpen) this.#clicked = undefined;
    return this.#clicked?.open ?? this.kindIsOpen;
  }

  handleMouse({ type, button }: TuiMouseEvent): TuiMouseEventResult | undefined {
    if (type !== "click" || button !== "left") return undefined;
    this.#clicked = { open: !this.open, whileKindWas: this.kindIsOpen };
    this.invalidate();
    return { handled: true };
  }
}
