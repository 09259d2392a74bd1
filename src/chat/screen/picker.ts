import {
  fuzzyFilter,
  getKeybindings,
  getSelectPageIndex,
  Input,
  matchesKey,
  visibleWidth,
} from "@earendil-works/pi-tui";
import { oneLine } from "../../core/text.ts";
import type { MenuChoice } from "../session/front.ts";
import { Dialog, type DialogHost } from "./dialog.ts";
import { fit, padded } from "./lines.ts";

const MAX_ROWS = 10;

/** One choice from a list that typing narrows. */
export class Picker extends Dialog<string> {
  readonly #filter = new Input({ prompt: "Filter: " });
  readonly #choices: Required<MenuChoice>[];
  #matches: Required<MenuChoice>[];
  #index: number;

  constructor(stage: DialogHost<string>, title: string, choices: readonly MenuChoice[], current?: string) {
    super(stage, title);
    this.#choices = choices.map(({ value, label, detail = "" }) => ({
      value,
      label: oneLine(label),
      detail: oneLine(detail),
    }));
    this.#matches = this.#choices;
    this.#index = Math.max(0, choices.findIndex(({ value }) => value === current));
  }

  get #rows(): number {
    return Math.max(1, Math.min(MAX_ROWS, this.stage.room() - (this.#filter.getValue() ? 1 : 0)));
  }

  handleInput(data: string): void {
    const count = this.#matches.length;
    const page = getSelectPageIndex(getKeybindings(), data, this.#index, count, this.#rows);
    if (matchesKey(data, "enter")) {
      if (count > 0) this.stage.close(this.#matches[this.#index]!.value);
    } else if (matchesKey(data, "up")) this.#index = (this.#index + count - 1) % count || 0;
    else if (matchesKey(data, "down") || matchesKey(data, "tab")) {
      this.#index = (this.#index + 1) % count || 0;
    } else if (page !== undefined) this.#index = Math.max(0, page);
    else {
      this.#filter.handleInput(data);
      this.#matches = fuzzyFilter(
        this.#choices,
        this.#filter.getValue(),
        ({ label, value }) => `${label} ${value}`,
      );
      this.#index = 0;
    }
  }

  protected body(width: number): string[] {
    const { theme } = this.stage;
    const rows = this.#rows;
    const first = Math.max(0, Math.min(this.#index - Math.floor(rows / 2), this.#matches.length - rows));
    const longest = Math.max(...this.#choices.map(({ label }) => visibleWidth(label)));
    const detailWidth = this.#choices.some(({ detail }) => detail) ? 42 : 2;
    const labelWidth = Math.min(longest, Math.max(width - detailWidth, Math.min(26, width - 2)));
    const lines = this.#matches.slice(first, first + rows).map(({ label, detail }, offset) => {
      const name = padded(fit(label, labelWidth), labelWidth);
      const row = first + offset === this.#index ? theme.bold(theme.accent(`→ ${name}`)) : `  ${name}`;
      return width - labelWidth >= 8 ? `${row}  ${theme.dim(detail)}` : row;
    });
    this.#filter.focused = this.focused;
    return [
      ...this.#filter.getValue() ? this.#filter.render(width) : [],
      ...lines.length > 0 ? lines : [theme.dim("  Nothing matches")],
    ];
  }

  protected keys(): string[] {
    const place = this.#matches.length > this.#rows ? `${this.#index + 1}/${this.#matches.length} · ` : "";
    return ["↑↓ move · type to filter · Enter chooses · Esc closes", "↑↓ · Enter · Esc"]
      .map((keys) => this.stage.theme.dim(place + keys));
  }
}
