import { invalid } from "../core/errors.ts";
import { type Os, shellQuote } from "../core/platform.ts";
import { clip } from "../core/text.ts";

/** What stands before a text that a shell will read again. */
const BEFORE_SCRIPT = /(?:(?:^|[\s/;&|(])(?:ba|da|k|z|a)?sh(?:\s+[-+]?\w+)*\s+-\w*c\w*(?:\s+--)?|\beval)\s+$/;
/** Other ways in which a command's own text is read as code. */
const READS_AGAIN = /\beval\b|`|<<|\|\s*\w*sh\b/;
/** A name that could run something there. */
const COULD_BE_CODE = /[`;|&<>]|\$\(|['"].*\(/;

/** The quote that is open at the end of `text`, if any, and where the quoted part begins. */
function openQuote(text: string, os: Os): { quote: string; start: number } {
  let open = { quote: "", start: text.length };
  for (const { 0: mark, index } of text.matchAll(os === "windows" ? /"/g : /\\["'\\]|["']/g)) {
    const closes = open.quote === "'" ? mark.endsWith("'") : mark === open.quote;
    if (closes) open = { quote: "", start: text.length };
    else if (open.quote === "" && mark.length === 1) open = { quote: mark, start: index };
  }
  return open;
}

/** `value` as one word after `before`, for every shell that will read it. Undefined when that cannot be told. */
function wordAfter(before: string, value: string, os: Os): string | undefined {
  const { quote, start } = openQuote(before, os);
  const quoted = before.slice(start + 1);
  const isScript = os !== "windows" && BEFORE_SCRIPT.test(before.slice(0, start));
  // Quotes around more than a path hold a sentence or a program, and nobody can say which.
  if (!isScript && /[\s(]/.test(quoted) && COULD_BE_CODE.test(value)) return undefined;
  const script = quote === '"' ? quoted.replace(/\\(["\\$`])/g, "$1") : quoted;
  const inner = isScript ? wordAfter(script, value, os) : value;
  if (inner === undefined) return undefined;
  const word = shellQuote(inner, os);
  return word === inner ? word : quote + word + quote;
}

/** Puts a value for each placeholder, so that it stays text: also inside quotes, and inside `sh -c "…"`. */
export function fillCommand(
  command: string,
  placeholder: RegExp,
  fill: (name: string) => string,
  os: Os,
): string {
  return command.replace(placeholder, (_, name: string, index: number) => {
    const value = fill(name);
    const word = wordAfter(command.slice(0, index), value, os);
    if (word !== undefined && !(READS_AGAIN.test(command) && COULD_BE_CODE.test(value))) return word;
    throw invalid(
      `The name ${clip(value, 120)} could be run as code in \`${clip(command, 200)}\``,
      `Give {${name}} as an argument of its own, or rename the file.`,
    );
  });
}
