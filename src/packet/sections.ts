import { invalid } from "../core/errors.ts";

/** A line of Markdown outside any fence, or a whole fenced block. */
export type MarkdownPiece =
  | { kind: "line"; text: string; line: number }
  | { kind: "fence"; text: string; code: string; line: number };

export interface Section {
  heading: string;
  line: number;
  pieces: MarkdownPiece[];
}

function splitPieces(text: string, source: string): MarkdownPiece[] {
  const lines = text.split("\n");
  const pieces: MarkdownPiece[] = [];
  for (let start = 0; start < lines.length; start++) {
    const [, indent, fence] = /^([ \t]*)(`{3,}(?=[^`]*$)|~{3,})/.exec(lines[start]!) ?? [];
    if (indent === undefined || fence === undefined) {
      pieces.push({ kind: "line", text: lines[start]!, line: start + 1 });
      continue;
    }
    const closer = new RegExp(`^[ \\t]{0,${indent.length + 3}}${fence}+\\s*$`);
    let end = start + 1;
    while (end < lines.length && !closer.test(lines[end]!)) end++;
    if (end === lines.length) {
      throw invalid(`${source}:${start + 1}: this fence is never closed`, `End it with ${fence}.`);
    }
    const code = lines.slice(start + 1, end).map((line) =>
      `${line.startsWith(indent) ? line.slice(indent.length) : line}\n`
    );
    pieces.push({
      kind: "fence",
      text: lines.slice(start, end + 1).join("\n"),
      code: code.join(""),
      line: start + 1,
    });
    start = end;
  }
  return pieces;
}

/** Splits Markdown at the headings that `startsSection` accepts. What precedes the first has an empty heading. */
export function splitSections(
  text: string,
  source: string,
  startsSection: (heading: string, level: number) => boolean,
): Section[] {
  const sections: Section[] = [{ heading: "", line: 1, pieces: [] }];
  for (const piece of splitPieces(text, source)) {
    const [, marks, heading] =
      piece.kind === "line" && /^ {0,3}(#{1,6})\s*(\S.*)$/.exec(piece.text.trimEnd()) || [];
    if (marks && heading && startsSection(heading, marks.length)) {
      sections.push({ heading, line: piece.line, pieces: [] });
    } else sections.at(-1)!.pieces.push(piece);
  }
  return sections;
}

export const joinPieces = (pieces: readonly MarkdownPiece[]): string =>
  pieces.map((piece) => piece.text).join("\n").trim();
