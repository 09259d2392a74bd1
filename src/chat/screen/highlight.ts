import hljs from "highlight.js/lib/common";
import type { Style, Theme } from "./theme.ts";

/** Beyond this a block is drawn plain, since it is highlighted again for each piece that streams in. */
const MAX_HIGHLIGHTED_CHARS = 20_000;
const ENTITIES: Record<string, string> = {
  "&amp;": "&",
  "&lt;": "<",
  "&gt;": ">",
  "&quot;": '"',
  "&#x27;": "'",
};

/**
 * The lines of inert code in the terminal's colours. `language` is a fence's name or a file's ending.
 * Undefined for a language that is not known.
 */
export function highlighted(code: string, language: string, theme: Theme): string[] | undefined {
  if (code.length > MAX_HIGHLIGHTED_CHARS || !hljs.getLanguage(language)) return undefined;
  const html = hljs.highlight(code, { language, ignoreIllegals: true }).value;
  const open: (Style | undefined)[] = [];
  return html.replace(/<span class="(?:hljs-)?([\w-]*)[^>]*>|(<\/span>)|[^<\n]+/g, (text, scope, close) => {
    if (close) open.pop();
    else if (scope !== undefined) open.push(theme.syntax.get(scope) ?? open.at(-1));
    else {
      const plain = text.replace(/&#?\w+;/g, (entity) => ENTITIES[entity]!);
      return open.at(-1)?.(plain) ?? plain;
    }
    return "";
  }).split("\n");
}
