import type { Extent, OutputEntry } from "./finding.ts";

const UNDERLINE = /^[\s|│]*?(?:-+ +)*(?<marks>~*\^[\^~]*|~+)(?: |$)/d;
const CLOSES_SPAN = /^\s*\| \|_+\^/;
const NUMBERED = /^\s*(\d+) \|/;

/** What a frame of quoted code underlines. A frame's lines share one gutter, so the marks stand under their text. */
export function extentIn(body: readonly string[]): Extent {
  for (const [index, line] of body.entries()) {
    if (CLOSES_SPAN.test(line)) {
      const number = NUMBERED.exec(body.slice(0, index).findLast((each) => NUMBERED.test(each)) ?? "")?.[1];
      return number ? { endLine: Number(number), endColumn: line.indexOf("^") - line.indexOf("|") - 2 } : {};
    }
    const marks = UNDERLINE.exec(line)?.indices?.groups?.marks;
    // One caret only points, and where characters are wide the marks do not line up.
    if (!marks || index === 0) continue;
    const source = body[index - 1]!;
    const isSure = marks[1] - marks[0] > 1 && !/[^\0-\u024f│]/.test(source.slice(0, marks[1]));
    return isSure ? { marked: source.slice(...marks) } : {};
  }
  return {};
}

const ARROW = /^\s*--> (?<path>.+?):(?<line>\d+):(?<column>\d+)$/;

/** Paragraphs in which a heading is followed by ` --> path:line:column`, for paths that `sources` matches. */
export function arrowEntries(lines: readonly string[], heading: RegExp, sources: RegExp): OutputEntry[] {
  const entries: OutputEntry[] = [];
  let groups: OutputEntry["groups"] | undefined;
  let body: string[] | undefined;
  for (const [at, line] of lines.entries()) {
    const place = body ? undefined : ARROW.exec(line)?.groups;
    if (line === "") groups = body = undefined;
    else if (body) body.push(line);
    else if (!place) groups = heading.exec(line)?.groups ?? groups;
    else {
      body = [];
      if (groups && sources.test(place.path!)) entries.push({ at, groups: { ...groups, ...place }, body });
    }
  }
  return entries;
}
