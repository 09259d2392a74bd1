import { FENCE, readBlocks } from "./blocks.ts";

const TAG = "(?:seed:)?(?:[Tt]hink(?:ing)?|THINK(?:ING)?|[Rr]easoning|[Tt]hought)";
/** How each family of models opens and closes its reasoning. */
const DELIMITERS: [open: RegExp, close: RegExp][] = [
  [new RegExp(`<${TAG}>`), new RegExp(`</${TAG}>`)],
  [/\[THINK\]/, /\[\/THINK\]/],
  // Gemma
  [/<\|channel>|<unused94>/, /<channel\|>|<unused95>/],
  // gpt-oss, whose reasoning ends where its answer or a call begins. Some servers drop its control tokens.
  [
    /(?:<\|start\|>assistant)?<\|channel\|>(?:analysis|commentary)(?! ?to=)|analysis(?=[A-Z])/,
    /(?:<\|end\|>\s*)?(?:<\|start\|>assistant)?(?:<\|channel\|>final[^<\n]*<\|message\|>|(?=(?:<\|channel\|>\w+)? to=functions\.))|assistantfinal/,
  ],
  [/◁think▷/, /◁\/think▷/],
  [/<\|(?:begin_of_thought|START_THINKING)\|>/, /<\|(?:end_of_thought|END_THINKING)\|>/],
];
const either = (side: 0 | 1): string => DELIMITERS.map((pair) => pair[side].source).join("|");
const OPENS = new RegExp(`^\\s*(?:${either(0)})`);
/** After this, a closing delimiter is part of what the call writes. */
const OPENS_CALL = /^\s*(?:<\|?tool_call|<function=|\[TOOL_CALLS\]|\{\s*"|\*{3} Begin Patch)/;
const CLOSES = new RegExp(either(1));
/** A closing delimiter that opens or ends its line, or has a fence glued to it. */
const ENDS_LINE = new RegExp(`^(?:${either(1)})|(?:${either(1)})(?:\\s*$|\`{3})|<\\|channel\\|>final`);

/** A token of a chat template, which a server should have kept to itself. */
export const CONTROL_TOKEN =
  /<\|[\w-]+\|>|<｜[^｜\n]+｜>|<(?:(?:start|end)_of_turn|[be]os|seed:[be]os|\|turn|turn\||\|channel|channel\|)>|\[\/INST\]/;
const ENDS = `(?:\\s*(?:${CONTROL_TOKEN.source}|</s>))+\\s*$`;
/** A server that misses the end token lets the model go on, and play the user too. */
const NEXT_TURN = new RegExp(`(?<=^\`{3})(?:${CONTROL_TOKEN.source})[^]*`, "m");
const WRAPS_ANSWER = new RegExp(
  `^\\s*(?:<answer>|(?:${CONTROL_TOKEN.source})(?=\\s*\`{3}))|(?<=\`{3})\\s*</answer>\\s*$`,
  "g",
);

/** `text` without the control tokens at its end. Where it has others, or `original` has any, they are content. */
export function withoutLeak(text: string, original = ""): string {
  const tail = new RegExp(ENDS).exec(text.slice(-200))?.[0] ?? "";
  const rest = text.slice(0, text.length - tail.length);
  const isContent = !rest.endsWith("```") &&
    (tail.includes("</s>") ? rest.includes("<s>") : CONTROL_TOKEN.test(rest + original));
  return isContent ? text : rest;
}

/** The reply after its reasoning. Some chat templates open that themselves, so that only its end shows. */
export function withoutReasoning(reply: string): string {
  let text = reply.replaceAll("\r\n", "\n").replace(/^\ufeff/gm, "");
  if (!OPENS.test(text) && !OPENS_CALL.test(text)) text = fromLateOpening(afterLoneClosing(text));
  for (let opening; (opening = OPENS.exec(text)?.[0]);) {
    const [, close] = DELIMITERS.find(([open]) => open.test(text.slice(0, opening!.length + 1)))!;
    const rest = text.slice(opening.length);
    const closing = close.exec(rest) ?? CLOSES.exec(rest);
    text = closing ? rest.slice(closing.index + closing[0].length) : "";
  }
  return withoutLeak(text.replace(NEXT_TURN, "")).replace(WRAPS_ANSWER, "");
}

/** Reasoning may open after a line of prose. Before the first fence, its tag is no file's content. */
function fromLateOpening(text: string): string {
  const lines = text.split("\n");
  const prose = lines.slice(0, Math.max(0, lines.findIndex((line) => FENCE.test(line))));
  const index = prose.findIndex((line) => OPENS.test(line) || OPENS_CALL.test(line));
  return index >= 0 && OPENS.test(prose[index]!) ? lines.slice(index).join("\n") : text;
}

function afterLoneClosing(text: string): string {
  const lines = text.split("\n");
  const index = lines.findIndex((line) => ENDS_LINE.test(line));
  if (index < 0) return text;
  const open = readBlocks(lines.slice(0, index)).at(-1);
  const rest = [lines[index]!.split(CLOSES).at(-1)!, ...lines.slice(index + 1)];
  // Inside a block, the delimiter is file content, unless the answer's own fence comes next.
  const nextFence = rest.map((line) => FENCE.exec(line)).find(Boolean);
  const isContent = open?.closed === false && !nextFence?.[3]?.trim();
  return isContent ? text : rest.join("\n");
}

/** All that a server gave, as one text: calls that it parsed are printed again, and lone reasoning is tagged. */
export function replyText(
  { content, thinking, toolCalls }: {
    content: string;
    thinking: string;
    toolCalls: readonly { name: string; arguments: unknown }[];
  },
): string {
  const calls = toolCalls.map(({ name, arguments: given }) =>
    `<tool_call>${JSON.stringify({ name, arguments: given })}</tool_call>`
  );
  if (calls.length > 0) return [...calls, withoutReasoning(content)].join("\n").trim();
  return content.trim() === "" && thinking.trim() !== "" ? `<think>\n${thinking}\n</think>` : content;
}
