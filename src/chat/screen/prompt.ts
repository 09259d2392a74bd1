import { type AutocompleteProvider, Editor, type TUI } from "@earendil-works/pi-tui";
import { oneLine, printable } from "../../core/text.ts";
import { complete } from "../completion.ts";
import type { ChatSession } from "../session/session.ts";
import { fit } from "./lines.ts";
import type { Theme } from "./theme.ts";

const PLACEHOLDERS = {
  ask: "Ask about the code",
  plan: "Say what to plan",
  build: "Ask for a change, or / for commands",
};

/** The editor turns a tab into spaces, so it holds this noncharacter in place of one. */
const HELD_TAB = "\ufdd9";
const PASTE_START = "\x1b[200~";

const held = (text: string): string => printable(text).replaceAll("\t", HELD_TAB);
const withTabs = (text: string): string => text.replaceAll(HELD_TAB, "\t");

function completer(session: ChatSession): AutocompleteProvider {
  return {
    async getSuggestions(lines, line, column, { signal, force = false }) {
      const before = [...lines.slice(0, line), lines[line]!.slice(0, column)].join("\n");
      // Completion has nowhere to show a failure, and the command itself will report the same one.
      const found = await complete(session, before, { asked: force, signal }).catch(() => null);
      return found && {
        prefix: found.replaces,
        items: found.choices.map(({ value, label, detail = "" }) => ({
          value: oneLine(value),
          label: oneLine(label),
          description: oneLine(detail),
        })),
      };
    },
    applyCompletion(lines, cursorLine, column, { value }) {
      const [before, after] = [lines[cursorLine]!.slice(0, column), lines[cursorLine]!.slice(column)];
      const word = /\S*$/.exec(before)![0];
      // The list can be a keystroke behind the text, and then its choice is not what the user meant.
      if (
        word.startsWith("/") !== value.startsWith("/") || (word.startsWith("/") && !value.startsWith(word))
      ) {
        return { lines, cursorLine, cursorCol: column };
      }
      const start = before.slice(0, column - word.length) + value + (value.endsWith("/") ? "" : " ");
      return { lines: lines.with(cursorLine, start + after), cursorLine, cursorCol: start.length };
    },
  };
}

/** The editor, with the repository's history and a border in the colour of the mode. */
export class Prompt extends Editor {
  onSend?: (text: string) => void;

  constructor(tui: TUI, private readonly styles: Theme, private readonly session: ChatSession) {
    super(tui, { borderColor: styles.dim, selectList: styles.list }, { paddingX: 2 });
    this.setAutocompleteProvider(completer(session));
    for (const text of session.store.prompts.list()) this.addToHistory(text);
    this.onSubmit = (text) => {
      this.addToHistory(text);
      this.onSend?.(withTabs(text));
    };
  }

  override handleInput(data: string): void {
    super.handleInput(data.startsWith(PASTE_START) ? data.replaceAll("\t", HELD_TAB) : data);
  }

  override setText(text: string): void {
    super.setText(held(text));
  }

  override addToHistory(text: string): void {
    super.addToHistory(held(text));
  }

  override getExpandedText(): string {
    return withTabs(super.getExpandedText());
  }

  /** Enter sends the message when the list has nothing to add to it. */
  protected override confirmAutocomplete(): "none" | "applied" | "submit" {
    const before = this.getText();
    const outcome = super.confirmAutocomplete();
    return this.getText().trimEnd() === before.trimEnd() ? "submit" : outcome;
  }

  override render(width: number): string[] {
    const { mode } = this.session.state;
    const colour = this.styles.mode[mode];
    this.borderColor = (border) => this.styles.dim(colour(border));
    this.setAutocompleteMaxVisible(Math.min(8, this.tui.terminal.rows - 9));
    const lines = super.render(width).map((line) => line.replaceAll(HELD_TAB, this.styles.dim("→")));
    const first = lines[1]!.slice(2);
    const text = this.getText() === "" ? first.trimEnd() + this.styles.dim(PLACEHOLDERS[mode]) : first;
    return lines.with(1, fit(`${colour("›")} ${text}`, width));
  }
}
