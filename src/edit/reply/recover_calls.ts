import { isRecord, parseJson } from "../../core/json.ts";

interface Found {
  name: string;
  arguments: unknown;
}

/** Each failed try scans to the end of the reply, so their number is bounded. */
const MAX_JSON_TRIES = 50;
const MAX_HEAD_CHARS = 200;
const WRAPPERS =
  /<\/?(?:(?:seed:|minimax:)?tool_calls?|function_calls|tools)>|<\|\/?tool_call\w*\|?>|<tool_call\|>|<｜tool[^｜]*｜>|\[TOOL_CALLS\]|<\|(?:call|end)\|>|<\|start\|>assistant/g;
/** A name that stands before its JSON arguments: Devstral's, gpt-oss's, Kimi's and DeepSeek's. */
const NAMED =
  /(?:\[TOOL_CALLS\] ?([\w.-]+)(?:\[CALL_ID\]\w+)?(?:\[ARGS\])?|^([\w.-]+)\[ARGS\]|(?:<\|channel\|>\w+)? ?to=functions\.([\w-]+)[^{\n]*|functions\.([\w-]+):\d+<\|\w+\|>|(?:function<｜tool▁sep｜>)?(?<=｜>)([\w-]+)(?:<｜tool▁sep｜>|\n```json))\s*$/m;

/** A form of call whose values stand between tags: its name and body, and each key and value in that. */
interface Tagged {
  call: RegExp;
  parameter: RegExp;
}

const TAGGED: Tagged[] = [
  // Qwen
  {
    call:
      /<(?:function=|invoke name=)"?([\w.-]+)"?>([^]*?)(?:<\/(?:function|invoke)>|(?=<\/tool_call>|<function=)|$)/g,
    parameter: /<parameter(?:=| name=)"?([\w.-]+)"?>\n?([^]*?)\n?(?:<\/parameter>|(?=<parameter[= ])|$)/g,
  },
  // GLM
  {
    call: /<tool_call>\s*([\w.-]+)\s*(?=<arg_key>|<\/tool_call>)([^]*?)(?:<\/tool_call>|$)/g,
    parameter: /<arg_key>([\w.-]+)<\/arg_key>\s*<arg_value>([^]*?)<\/arg_value>/g,
  },
  // Gemma
  {
    call: /<\|tool_call>call:([\w.-]+)\{([^]*?)\}<tool_call\|>/g,
    parameter: /(\w+):(?:<\|"\|>([^]*?)<\|"\|>|([^,]*))/g,
  },
];

/** An element named after the tool, with one inside it for each argument. */
const asElement = (names: readonly string[]): Tagged => ({
  call: new RegExp(`^<(${names.map(RegExp.escape).join("|")})>(\\s*<\\w+>[^]*?)</\\1>`, "gm"),
  parameter: /<(\w+)>\n?([^]*?)\n?<\/\1>/g,
});
const LEFTOVERS = /```(?:json|xml|tool_\w+)?[\s[\],]*```|^[\s[\],]+$/g;

/** The JSON object that opens at `start`, with the raw line breaks that models leave in strings mended. */
function objectAt(text: string, start: number): { value: unknown; end: number } | undefined {
  let [json, depth, inString] = ["", 0, false];
  for (let at = start; at < text.length; at++) {
    const character = text[at]!;
    if (inString && character === "\\") json += character + text[++at];
    else json += inString && character < " " ? JSON.stringify(character).slice(1, -1) : character;
    if (character === '"') inString = !inString;
    else if (!inString && character === "{") depth++;
    else if (!inString && character === "}" && --depth === 0) return { value: parseJson(json), end: at + 1 };
  }
}

function callsIn(value: unknown): Found[] {
  if (!isRecord(value)) return [];
  if (Array.isArray(value.tool_calls)) return value.tool_calls.flatMap(callsIn);
  if (isRecord(value.function)) return callsIn(value.function);
  const { tool, name, arguments: args, parameters, args: short, input, ...rest } = value;
  const called = tool ?? name;
  return typeof called === "string"
    ? [{ name: called, arguments: args ?? parameters ?? short ?? input ?? rest }]
    : [];
}

/**
 * Finds tool calls that a model printed, in any family's form, and returns them with the text around them. JSON that
 * names no known tool is an answer's own content, unless it is plainly meant as a call or `anyName` is set.
 */
export function recoverCalls(
  content: string,
  known: readonly string[],
  anyName = false,
): { text: string; calls: Found[] } {
  const calls: Found[] = [];
  const tagged = content.search(WRAPPERS) !== -1;
  const opening = /\{\s*["}]/g;
  let [text, kept] = ["", 0];
  // Whichever form opens first is the call: another may stand in the content of a file that it writes.
  const jsonAt = (content + '{"').search(opening);
  const [form] = [...TAGGED, asElement(known)].map((form) => ({ ...form, at: content.search(form.call) }))
    .filter(({ at }) => at !== -1 && at < jsonAt).sort((a, b) => a.at - b.at);
  if (form) {
    text = content.replace(form.call, (_, name: string, body: string) => {
      const parameters = [...body.matchAll(form.parameter)].map((
        [, key, value, bare],
      ) => [key, value ?? bare]);
      calls.push({ name, arguments: parameters.length > 0 ? Object.fromEntries(parameters) : body.trim() });
      return "";
    });
    kept = content.length;
  }
  opening.lastIndex = kept;
  for (let match, tries = 0; tries < MAX_JSON_TRIES && (match = opening.exec(content)); tries++) {
    const object = objectAt(content, match.index);
    if (object?.value === undefined) continue;
    opening.lastIndex = object.end;
    const source = content.slice(match.index, object.end);
    const meant = tagged ||
      ((anyName || source === content.trim()) && /"(arguments|parameters)"\s*:/.test(source));
    const above = content.slice(Math.max(kept, match.index - MAX_HEAD_CHARS), match.index);
    const [head = "", ...names] = NAMED.exec(above) ?? [];
    const name = above.endsWith(head) && names.find(Boolean);
    const found = name
      ? [{ name, arguments: object.value }]
      : callsIn(object.value).filter(({ name }) => meant || known.includes(name));
    if (found.length === 0) continue;
    calls.push(...found);
    text += content.slice(kept, match.index - (name ? head.length : 0));
    kept = object.end;
  }
  if (calls.length === 0) return { text: content.trim(), calls };
  return { text: (text + content.slice(kept)).replace(WRAPPERS, "").replace(LEFTOVERS, "").trim(), calls };
}

/** Whether a reply in which no call was found is a call that went wrong, rather than an answer. */
export const looksLikeCall = (content: string): boolean =>
  /^\s*(```\w*\s*)?(\{\s*"tool"\s*:|\{\s*"name"\s*:\s*"\w+",\s*"arguments")|^\s*(<(seed:|\|)?tool_call|<function=|<｜tool|<\|channel\|>\w+ to=)|^[^"'`\n]*\[TOOL_CALLS\]/m
    .test(content);
