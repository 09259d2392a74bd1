import { indentOf } from "../../text/spans.ts";

/** A fenced block of a reply. */
export interface FencedBlock {
  /** What follows the opening fence. */
  info: string;
  code: string;
  /** The prose between the block before and this one. */
  intro: string;
  closed: boolean;
  /** The line after its closing fence. */
  nextLine: number;
}

const REASONING = "(?:think|thinking|reasoning|thought)";
const OPENS_REASONING = new RegExp(`^\\s*<${REASONING}>`, "i");
const CLOSES_REASONING = new RegExp(`</${REASONING}>`, "i");
const ENDS_REASONING_LINE = new RegExp(`^</${REASONING}>|</${REASONING}>\\s*$`, "i");
const FENCE = /^([ \t]*)(`{3,}|~{3,})([^`]*)$/;
/** A fence that a model glued to the end of a sentence. */
const LATE_FENCE = /^([^`]{0,300}[:.]) ?(`{3,})([\w+#-]+(?:[ :][^`]*)?)$/;
const NAMES_FILE = /\b(path|file(name)?)=/;
const MARKDOWN = /^\s*(markdown|mdx?)\b|\.(mdx?|markdown|rst|txt)\b/i;

/** The reply after its reasoning. Some chat templates open the tag themselves, so that only its end shows. */
export function withoutReasoning(reply: string): string {
  const text = reply.replaceAll("\r\n", "\n")
    .replace(/^\s*(?:\[THINK\][^]*?\[\/THINK\]|<\|channel\|>[^]*?<\|channel\|>final<\|message\|>)/, "")
    .replace(/(?:<\|\w+\|>|<end_of_turn>)\s*$/, "");
  const closing = CLOSES_REASONING.exec(text);
  if (OPENS_REASONING.test(text)) return closing ? text.slice(closing.index + closing[0].length) : "";
  if (!closing) return text;
  const lines = text.split("\n");
  const index = lines.findIndex((line) => ENDS_REASONING_LINE.test(line));
  if (index < 0) return text;
  const open = readBlocks(lines.slice(0, index)).at(-1);
  const rest = [lines[index]!.split(CLOSES_REASONING).at(-1)!, ...lines.slice(index + 1)];
  // Inside a block, the tag is file content, unless the answer's own fence comes next.
  const nextFence = rest.map((line) => FENCE.exec(line)).find(Boolean);
  const isContent = open?.closed === false && !nextFence?.[3]?.trim();
  return isContent ? text : rest.join("\n");
}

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
    blocks.push({
      info: info.trim(),
      code: closed ? code : code.trimEnd().replace(/(?<![`\s])`{3}(?:\n\n[^`]*)?$/, ""),
      intro: [...lines.slice(introStart, index), opening ? "" : before].join("\n").trim(),
      closed,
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
