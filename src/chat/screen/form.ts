import { Input, matchesKey, renderFakeCursor } from "@earendil-works/pi-tui";
import type { Field } from "../session/front.ts";
import { Dialog, type DialogHost } from "./dialog.ts";
import { inert } from "./lines.ts";

const CURSOR_MARKS = renderFakeCursor(" ").split(" ");

export function lineInput(options: ConstructorParameters<typeof Input>[0], value: string): Input {
  const input = new Input(options);
  // As a paste, which leaves the cursor at the end.
  input.handleInput(`\x1b[200~${inert(value.replace(/\s+/g, " ").trimStart())}\x1b[201~`);
  return input;
}

/** A few one-line fields. Enter moves on, and sends from the last. */
export class Form extends Dialog<string[]> {
  readonly #inputs: Input[];
  #index = 0;

  constructor(stage: DialogHost<string[]>, title: string, fields: readonly Field[]) {
    super(stage, title);
    const labelWidth = Math.max(...fields.map(({ label }) => label.length)) + 2;
    this.#inputs = fields.map(({ label, hint, value = "" }) => {
      const prompt = stage.theme.bold(label.padEnd(labelWidth));
      return lineInput({ prompt, placeholder: hint, placeholderStyle: stage.theme.dim }, value);
    });
  }

  get #onLast(): boolean {
    return this.#index === this.#inputs.length - 1;
  }

  handleInput(data: string): void {
    const count = this.#inputs.length;
    if (matchesKey(data, "enter") && this.#onLast) {
      this.stage.close(this.#inputs.map((input) => input.getValue().trim()));
    } else if ((["enter", "tab", "down"] as const).some((key) => matchesKey(data, key))) {
      this.#index = (this.#index + 1) % count;
    } else if (matchesKey(data, "up")) this.#index = (this.#index + count - 1) % count;
    else this.#inputs[this.#index]!.handleInput(data);
  }

  protected body(width: number): string[] {
    return this.#inputs.flatMap((input, index) => {
      input.focused = this.focused && index === this.#index;
      const lines = input.render(width);
      // An Input draws its cursor whether or not it has the focus.
      return input.focused
        ? lines
        : lines.map((line) => CURSOR_MARKS.reduce((rest, mark) => rest.replace(mark, ""), line));
    });
  }

  protected keys(): string[] {
    return [this.stage.theme.dim(`Enter ${this.#onLast ? "accepts" : "goes on"} · Esc closes`)];
  }
}
