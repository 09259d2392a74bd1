import { shellQuote } from "../../core/platform.ts";
import { RUNNERS } from "../runners/registry.ts";

const MAX_NAMES = 30;

/** The command, cut down to about the tests with these names. Undefined unless it is one plain call of a known runner. */
export function onlyTests(command: string, names: readonly string[]): string | undefined {
  if (names.length === 0 || names.length > MAX_NAMES || /[|>;&#\n]/.test(command)) return undefined;
  const runner = RUNNERS.find((each) => each.only && each.command?.test(command));
  return runner?.only?.(command, names, (...words) => words.map((word) => shellQuote(word)).join(" "));
}
