import { indentOf } from "../../text/spans.ts";

/** A fenced block of a reply. */
export interface FencedBlock {
  /** What follows the opening fence. */
  info: string;
  code: string;
  /** The prose between the block before and this one. */
  intro: string;
  closed: boolean;
  /** The reply ends inside it, with no fence even at the end of a line. */
  isCut?: boolean;
  /** The line after its closing fence. */
  nextLine: number;
}

export const FENCE = /^([ \t]*)(`{3,}|~{3,})([^`]*)$/;
/** A fence that a model glued to the end of a sentence. */
const LATE_FENCE = /^([^`]{0,300}[:.]) ?(`{3,})([\w+#-]+(?:[ :][^`]*)?)$/;
const NAMES_FILE = /\b(path|file(name)?)=/;
const MARKDOWN = /^\s*(markdown|mdx?)\b|\.(mdx?|markdown|rst|txt)\b/i;

/** `isMarkdown`: a block that does not say otherwise holds Markdown, which may have fences of its own. */
export function readBlocks(lines: readonly string[], isMarkdown = false): FencedBlock[] {
  const blocks: FencedBlock[] = [];
  const lastFence = lines.findLastIndex((line) => FENCE.test(line));
  let introStart = 0;
  for (let index = 0; index < lines.length; index++) {
    const opening = FENCE.exec(lines[index]!);
    const [, before = "", fence, info = ""] = opening ?? LATE_FENCE.exec(lines[index]!) ?? [];
    if (!fence) continue;
    const indent = opening ? before : "";
    const nests = MARKDOWN.test(info) || (isMarkdown && info.trim() === "");
    const end = findEnd(lines, index, { indent, fence, nests, lastFence });
    const closed = lines[end] !== undefined && FENCE.exec(lines[end])![3]!.trim() === "";
    const body = lines.slice(index + 1, end);
    const inList = body.every((line) => line.startsWith(indent) || line.trim() === "");
    const code = (inList ? body.map((line) => line.slice(indent.length)) : body).join("\n");
    const unfenced = code.trimEnd().replace(/(?<![`\s])`{3}(?:\n\n[^`]*)?$/, "");
    blocks.push({
      info: info.trim(),
      code: closed ? code : unfenced,
      intro: [...lines.slice(introStart, index), opening ? "" : before].join("\n").trim(),
      closed,
      isCut: end === lines.length && unfenced === code.trimEnd(),
      nextLine: end + 1,
    });
    index = closed ? end : end - 1;
    introStart = index + 1;
  }
  return blocks;
}

function findEnd(
  lines: readonly string[],
  start: number,
  { indent, fence, nests, lastFence }: { indent: string; fence: string; nests: boolean; lastFence: number },
): number {
  let [depth, quotes] = [0, 0];
  for (let index = start + 1; index < lines.length; index++) {
    const line = lines[index]!;
    const [, , inner, info = ""] = FENCE.exec(line) ?? [];
    if (!inner?.startsWith(fence)) {
      if (!nests) quotes += line.split('"""').length - 1;
      continue;
    }
    if (NAMES_FILE.test(info) && depth === 0 && !nests) return index;
    const isLast = index === lastFence;
    if (!isLast && (quotes % 2 === 1 || indentOf(line).length >= indent.length + 4)) continue;
    const opensExample = nests && !isLast && !!lines[index + 1]?.trim() && !FENCE.test(lines[index + 1]!) &&
      /^\s*$|:\s*$|^#/.test(lines[index - 1]!);
    if (info.trim() !== "" || (depth === 0 && opensExample)) depth++;
    else if (depth-- === 0) return index;
  }
  return lines.length;
}
