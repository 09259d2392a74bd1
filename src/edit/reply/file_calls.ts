import { isRecord, parseJson } from "../../core/json.ts";
import type { SourceFile } from "../../syntax/scope.ts";
import { isProse } from "./elision.ts";
import { ENVELOPE, type Hunk, readHunks } from "./hunks.ts";
import { fileNamed } from "./paths.ts";
import { looksLikeCall, recoverCalls } from "./recover_calls.ts";
import { Unusable } from "./unusable.ts";

/** What a tool call writes to a file. */
export interface FileCall {
  name?: string;
  code: string;
  hunks?: Hunk[];
}

const WRITERS = "write_file write_to_file replace_in_file apply_diff apply_patch edit_file create_file".split(
  " ",
);

/**
 * The writes and edits in a text that is tool calls, as models trained on other agents' tools send them.
 * Undefined when the text is something else.
 */
export function readFileCalls(text: string, files: readonly SourceFile[]): FileCall[] | undefined {
  const listed = read(parseJson(text)).filter(({ name }) => name && fileNamed(name, files));
  const { text: around, calls } = recoverCalls(text, WRITERS, true);
  const found = calls.flatMap((call) => read(call.arguments, call.name));
  const isCode = !isProse(around) && around !== "" && !looksLikeCall(text);
  if (found.length > 0 && !isCode) return found;
  if (listed.length > 0) return listed;
  if (!looksLikeCall(text)) return undefined;
  throw new Unusable("The reply is a tool call that cannot be carried out. Answer with a fenced block.");
}

function read(fields: unknown, tool = ""): FileCall[] {
  if (typeof fields === "string") {
    return ENVELOPE.test(fields) ? patchIn(fields) : read(parseJson(fields), tool);
  }
  if (Array.isArray(fields)) return fields.flatMap((entry) => read(entry, tool));
  if (!isRecord(fields)) return [];
  const values = new Map(
    Object.entries(fields).map(([key, value]) => [key.replace(/[_-]/g, "").toLowerCase(), value]),
  );
  const pick = (keys: string): string | undefined =>
    keys.split(" ").map((key) => values.get(key)).find((found) => typeof found === "string")
      ?.replaceAll("\r\n", "\n");
  const name = pick("path filepath filename file targetfile absolutepath relativepath")?.trim();
  const [whole, old] = [
    pick("content contents code text filetext"),
    pick("oldstring oldstr oldtext old search"),
  ];
  const replacement = pick("newstring newstr newtext new replace replacement") ?? whole;
  if (old !== undefined && replacement !== undefined) {
    return [{
      name,
      code: replacement,
      hunks: [{ before: old.split("\n"), after: replacement.split("\n") }],
    }];
  }
  // Text to add somewhere, or to put in the place of numbered lines, is not the file.
  const isPart = /append|insert/i.test(`${tool} ${pick("command mode")}`) ||
    [...values].some(([key, value]) => /line|append/.test(key) && key !== "linecount" && value !== false);
  if (name !== undefined && whole !== undefined) return isPart ? [] : [{ name, code: whole }];
  const diff = pick("diff patch");
  const inner = diff === undefined
    ? ["files", "edits", "input", "command", "cmd"].flatMap((key) => read(values.get(key), tool))
    : patchIn(diff);
  return inner.map((call) => ({ ...call, name: call.name ?? name }));
}

const patchIn = (code: string): FileCall[] => readHunks(code, "diff").map((group) => ({ ...group, code }));
