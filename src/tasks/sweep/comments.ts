import { indentOfItem, type Item, type Outline } from "../../syntax/outline.ts";
import {
  type Edit,
  indentBefore,
  indentOf,
  insertion,
  lineEnd,
  lineStart,
  skipSpace,
  slice,
  type Span,
} from "../../text/spans.ts";

/** A comment that speaks to a tool, and not to a reader. */
const DIRECTIVE =
  /^(?:(?:eslint|prettier|biome|deno-lint|deno-fmt)-|@ts-|go:|nolint|\+build|export \w+$|rubocop:|shellcheck |NOLINT|(?:istanbul|c8|v8) ignore|#?(?:end)?region\b)/;
const LINE_MARK = /^(?:\/\/+|#+)/;
const DOCSTRING = /^[rRuU]?("""|'''|"|')([^]*?)(?:\1|$)/;
const MAX_COLUMNS = 79;

/** The words of a comment or docstring, without its marks and its indentation. */
export function proseIn(comment: string): string {
  const quoted = DOCSTRING.exec(comment)?.[2];
  const inner = quoted ??
    (comment.startsWith("/*")
      ? comment.replace(/^\/\*+|\*\/[^]*/g, "").replace(/^[ \t]*\* ?/gm, "")
      : comment.replace(/^[ \t]*(?:\/\/+|#+) ?/gm, ""));
  const [first, ...rest] = inner.split("\n");
  const margin = Math.min(...rest.filter((line) => line.trim()).map((line) => indentOf(line).length));
  const lines = quoted === undefined ? rest : rest.map((line) => line.slice(margin));
  return [first!, ...lines].map((line) => line.trimEnd()).join("\n").trim();
}

/** Where a definition's documentation stands, if it has any. */
export function documentationOf({ text, language }: Outline, item: Item): Span | undefined {
  if (language.isDocstring) return item.docstring;
  const comments = item.leads.filter((lead) =>
    lead.kind === "comment" && !DIRECTIVE.test(proseIn(slice(text, lead)))
  );
  return comments[0] && { start: comments[0].start, end: comments.at(-1)!.end };
}

/** The comment or docstring that a text opens with. */
export function openingComment(code: string): string | undefined {
  const text = code.trimStart();
  return (/^(?:\/\*[^]*?(?:\*\/|$)|(?:[ \t]*(?:\/\/|#(?![[!])).*\n?)+)/.exec(text) ?? DOCSTRING.exec(text))
    ?.[0];
}

/** How a file writes its documentation. */
export interface CommentStyle {
  /** `"""`, `/**`, or what starts each line. */
  opener: string;
  /** The words start on the line of the opener. */
  isTight: boolean;
}

/** The style that most of these comments have, or else the language's own. */
export function styleOf(comments: readonly string[], usual: string): CommentStyle {
  const styles = comments.flatMap((comment) => {
    const opener = /^r?("""|'''|\/\*\*|\/\/\/)/.exec(comment)?.[1] ??
      (usual === "/**" ? LINE_MARK.exec(comment)?.[0] : undefined);
    return opener ? [{ opener, isTight: !/^r?["'/*]+[ \t]*\n/.test(comment) }] : [];
  });
  const [most] = [...Map.groupBy(styles, (style) => JSON.stringify(style)).values()].sort((a, b) =>
    b.length - a.length
  );
  return most?.[0] ?? { opener: usual, isTight: usual !== "/**" };
}

function wrapped(line: string, width: number): string[] {
  const at = line.length > width && !/^\s*>>>|^\s{4}.*[=(;]/.test(line) ? line.lastIndexOf(" ", width) : -1;
  if (at <= indentOf(line).length + 10) return [line];
  const hanging = indentOf(line) + (/^\s*[-*:@]|^\s+\S+.*:/.test(line) ? "  " : "");
  return [line.slice(0, at), ...wrapped(hanging + line.slice(at + 1), width)];
}

/** Prose as a comment at the left margin. Nothing in it can close the comment, or speak to a tool. */
export function commentFor(prose: string, { opener, isTight }: CommentStyle, indent = ""): string {
  const width = MAX_COLUMNS - indent.length - opener.length;
  // A sentence that the model wrapped wider than this is wrapped afresh.
  const tooWide = new RegExp(`(?<=^.{${Math.max(0, width)},}[\\p{L},])\\n(?=\\p{Ll})`, "gmu");
  const lines = prose.split(/[\n\r\u2028\u2029]/).filter((line) => !DIRECTIVE.test(line.trim())).join("\n")
    .replace(tooWide, " ").split("\n").flatMap((line) => wrapped(line, width));
  const each = (mark: string, all: string[]): string =>
    all.map((line) => `${mark} ${line}`.trimEnd()).join("\n");
  if (LINE_MARK.test(opener)) return each(opener, lines);
  if (opener === "/**") {
    const safe = lines.map((line) => line.replaceAll("*/", "*\\/"));
    return isTight && safe.length === 1 ? `/** ${safe[0]} */` : `/**\n${each(" *", safe)}\n */`;
  }
  const body = lines.join("\n").replaceAll(opener, opener[0] === '"' ? "'''" : '"""');
  const isOneLine = isTight && lines.length === 1 && !/["'\\]$/.test(body);
  return `${body.includes("\\") ? "r" : ""}${opener}${isTight ? "" : "\n"}${body}${
    isOneLine ? "" : "\n"
  }${opener}`;
}

/** Puts prose where the language keeps a definition's documentation. */
export function documenting(outline: Outline, item: Item, prose: string, style: CommentStyle): Edit {
  const { text, language } = outline;
  const own = indentOfItem(outline, item);
  const at = (indent: string): string => commentFor(prose, style, indent).replace(/^(?=.)/gm, indent);
  if (!language.isDocstring) return insertion(lineStart(text, item.start), `${at(own)}\n`);
  const { start } = item.body!;
  const first = skipSpace(text, start + /^(?:\s*#.*)*/.exec(slice(text, item.body!))![0].length);
  const indent = indentBefore(text, first);
  if (indent === undefined) {
    const deeper = own + (text.includes("\n\t") ? "\t" : language.indent);
    return { start, end: first, text: `\n${at(deeper)}\n${deeper}` };
  }
  const end = lineEnd(text, start);
  return insertion(end, `\n${at(indent)}${item.kind === "type" && text[end + 1] !== "\n" ? "\n" : ""}`);
}
