import { isRecord, parseJson } from "../../core/json.ts";
import type { ToolCall } from "../../model/model.ts";

type Found = Omit<ToolCall, "id">;

/** Each failed try scans to the end of the reply, so their number is bounded. */
const MAX_JSON_TRIES = 50;
const XML_CALL =
  /<(?:function=|invoke name=)"?([\w.-]+)"?>([^]*?)(?:<\/(?:function|invoke)>|(?=<\/tool_call>|<function=)|$)/g;
const XML_PARAMETER =
  /<parameter(?:=| name=)"?([\w.-]+)"?>\n?([^]*?)\n?(?:<\/parameter>|(?=<parameter[= ])|$)/g;
const WRAPPERS = /<\/?(?:tool_calls?|function_calls|tools)>|<\|\/?tool_calls?\|>|\[TOOL_CALLS\]/g;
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
 * Finds tool calls that a model printed as JSON or XML, and returns them with the text around them.
 * JSON that names no known tool is an answer's own content, unless it is plainly meant as a call.
 */
export function recoverCalls(content: string, known: readonly string[]): { text: string; calls: Found[] } {
  const calls: Found[] = [];
  const tagged = content.search(WRAPPERS) !== -1;
  const opening = /\{\s*"/g;
  let [text, kept] = ["", 0];
  // Whichever form opens first is the call: the other may stand in the content of a file that it writes.
  const xmlAt = content.search(XML_CALL);
  if (xmlAt !== -1 && xmlAt < (content + '{"').search(opening)) {
    text = content.replace(XML_CALL, (_, name: string, body: string) => {
      const parameters = [...body.matchAll(XML_PARAMETER)].map(([, key, value]) => [key, value]);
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
    const meant = tagged || (source === content.trim() && /"arguments"\s*:/.test(source));
    const found = callsIn(object.value).filter(({ name }) => meant || known.includes(name));
    if (found.length === 0) continue;
    calls.push(...found);
    text += content.slice(kept, match.index);
    kept = object.end;
  }
  if (calls.length === 0) return { text: content.trim(), calls };
  return { text: (text + content.slice(kept)).replace(WRAPPERS, "").replace(LEFTOVERS, "").trim(), calls };
}

/** Whether a reply in which no call was found is a call that went wrong, rather than an answer. */
export const looksLikeCall = (content: string): boolean =>
  /^\s*(```\w*\s*)?(\{\s*"tool"\s*:|\{\s*"name"\s*:\s*"\w+",\s*"arguments")|^\s*<tool_call>/m.test(content);
