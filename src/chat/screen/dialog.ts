import { type Component, type Focusable, visibleWidth } from "@earendil-works/pi-tui";
import { oneLine } from "../../core/text.ts";
import { firstThatFits, fit } from "./lines.ts";
import type { Style, Theme } from "./theme.ts";

/** What a dialog gets from the dock that shows it. */
export interface DialogHost<Result> {
  theme: Theme;
  /** How many lines its body may take. */
  room(): number;
  close(result: Result): void;
}

/** A question in the editor's place: a titled rule, a body, and the keys that answer it. */
export abstract class Dialog<Result> implements Component, Focusable {
  focused = false;
  readonly capturesViewportInput = true;

  constructor(
    protected readonly stage: DialogHost<Result>,
    private readonly title: string,
    private readonly colour: Style = stage.theme.accent,
  ) {}

  protected abstract body(width: number): string[];
  /** From the fullest form to the shortest. */
  protected abstract keys(): string[];
  abstract handleInput(data: string): void;

  render(width: number): string[] {
    const title = `─ ${fit(this.stage.theme.bold(oneLine(this.title)), width - 4)} `;
    return [
      this.colour(title) + this.colour("─".repeat(Math.max(0, width - visibleWidth(title)))),
      ...this.body(width - 1).map((line) => ` ${line}`),
      ` ${firstThatFits(this.keys(), width - 1)}`,
      this.colour("─".repeat(width)),
    ].map((line) => fit(line, width));
  }

  invalidate(): void {}
}
