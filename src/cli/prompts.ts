import { stderr } from "node:process";
import * as clack from "@clack/prompts";
import { printable } from "../core/text.ts";
import type { Asker, Option } from "../setup/asker.ts";

/** Asks on the terminal, through stderr. Ctrl-C or Escape at a question cancels the command. */
export function terminalAsker(signal: AbortSignal): Asker {
  async function ask<T>(
    question: string,
    prompt: (common: clack.CommonOptions & { message: string }) => Promise<T>,
  ): Promise<Exclude<T, symbol>> {
    // A progress bar may still be on this line.
    stderr.clearLine(0);
    stderr.cursorTo(0);
    const answer = await prompt({ message: printable(question), output: stderr, signal });
    if (clack.isCancel(answer)) throw new DOMException("Cancelled", "AbortError");
    return answer as Exclude<T, symbol>;
  }
  const shown = <T>(options: Option<T>[]): clack.Option<T>[] =>
    options.map((option) => ({ ...option, label: printable(option.label) }) as clack.Option<T>);
  return {
    agree: (question) => ask(question, clack.confirm),
    agreeToRoot: (question) => ask(question, (common) => clack.confirm({ ...common, initialValue: false })),
    choose: (question, options) =>
      ask(question, (common) => clack.select({ ...common, options: shown(options) })),
    chooseSeveral: (question, options, initialValues) =>
      ask(
        question,
        (common) => clack.multiselect({ ...common, options: shown(options), initialValues, required: false }),
      ),
  };
}
