import { invalid } from "../core/errors.ts";
import { parseMapping, parseValue } from "../core/yaml.ts";
import { COMMAND_KEYS, packetFromKeys } from "./keys.ts";
import type { Packet } from "./packet.ts";

/** Each takes one piece of code, in which `[`, `#` and `: ` are content. */
const CODE_KEYS = ["find", "pattern", "replace"];

/** YAML would read `{file}` as a mapping, so its braces are swapped for private-use characters meanwhile. */
const shield = (text: string): string => text.replace(/\{(file|stem)\}/g, "\ue000$1\ue001");

function unshield(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(unshield);
  return typeof value === "string" ? value.replace(/\ue000(file|stem)\ue001/g, "{$1}") : value;
}

const opensBlock = (value: string): boolean => /^[|>][+-]?\s*(#.*)?$/.test(value);

/** Whether a command, or a glob, stands as a shell would take it and not in YAML's quotes, lists or blocks. */
function isBare(value: string): boolean {
  if (opensBlock(value) || value.startsWith("#")) return false;
  if (/^["']/.test(value)) return parseValue(value) === value && /^(".*"|'.*')./.test(value);
  if (value.startsWith("[")) return /^\[\[? (-|!|["'$])/.test(value) && !/["'],/.test(value);
  return true;
}

/** Code is never a list or a comment, so only quotes and blocks are YAML's. */
const isBareCode = (value: string): boolean => /^[[#]/.test(value) || isBare(value);

/**
 * Puts quotes around bare commands and globs. People write them as they would in a shell, where YAML would
 * stumble on `*`, `!` and `: `, and silently cut one short at ` #`.
 */
function quoteBareValues(lines: readonly string[]): string[] {
  let key = "";
  let inBlock = false;
  return lines.map((line, index) => {
    const top = /^([\w-]+)[ \t]*:(?:[ \t]+(.*))?$/.exec(line);
    if (top) {
      key = top[1]!.toLowerCase().replaceAll("-", "_");
      inBlock = /^[|>]/.test(top[2] ?? "");
    }
    const value = top ? top[2] : inBlock ? undefined : /^\s*-[ \t]+(.*)$/.exec(line)?.[1];
    const continues = /^\s+(?!- |#)\S/.test(lines[index + 1] ?? "");
    const isCode = CODE_KEYS.includes(key);
    if (!value || continues || !(isCode ? isBareCode : isBare)(value)) return line;
    const start = line.slice(0, -value.length);
    if (key === "each" || key === "in") return start + JSON.stringify(value.replace(/\s+#.*/, ""));
    if (isCode || key === "cases") return start + JSON.stringify(value);
    if (!COMMAND_KEYS.includes(key)) return line;
    return start + JSON.stringify(value.replace(/^([^"']*?)\s+#.*/, "$1"));
  });
}

export const isShortForm = (text: string): boolean => /^\s*---[ \t]*\n/.test(text);

/** Front matter with the keys, then the goal. */
export function parseShortForm(text: string, source: string): Packet {
  const lines = text.split("\n");
  const opening = lines.findIndex((line) => line.trim() === "---");
  // A packet pasted from a list or a here-document is often indented as a whole.
  const indent = lines[opening]!.slice(0, lines[opening]!.indexOf("-"));
  const rest = lines.slice(opening + 1).map((line) =>
    line.startsWith(indent) ? line.slice(indent.length) : line
  );
  const closing = rest.findIndex((line) => /^(---+|\.\.\.)\s*$/.test(line));
  if (closing < 0) {
    throw invalid(
      `${source}:${opening + 1}: the front matter is never closed`,
      "Put a line `---` between the keys and the goal.",
    );
  }
  const keyLines = rest.slice(0, closing).map((line) =>
    shield(line).replace(/^[\t \u00a0]+/, (lead) => lead.replaceAll("\t", "  ").replaceAll("\u00a0", " "))
      .replace(/^([\w-]+):\u00a0/, "$1: ").trimEnd()
  );
  const { values, locate } = parseMapping(quoteBareValues(keyLines).join("\n"), source, {
    firstLine: opening + 2,
    allText: true,
  });
  const keys = Object.fromEntries(Object.entries(values).map(([key, value]) => [key, unshield(value)]));
  return packetFromKeys(keys, rest.slice(closing + 1).join("\n"), source, locate);
}
