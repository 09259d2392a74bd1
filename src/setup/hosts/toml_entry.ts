import { parse, parseDocument, patch } from "@decimalturn/toml-patch";

type Table = Record<string, unknown>;

function parseTables(text: string, section: string): Table {
  let document: Table;
  try {
    document = parse(text);
  } catch (error) {
    const line = /\((\d+),/.exec((error as Error).message)?.[1];
    throw new Error(`not valid TOML${line ? ` at line ${line}` : ""}`);
  }
  const servers = document[section] ?? {};
  if (typeof servers !== "object" || Array.isArray(servers)) throw new Error(`"${section}" is not a table`);
  return document;
}

function inline(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inline).join(", ")}]`;
  return typeof value === "object" ? `{ ${pairs(value as Table).join(", ")} }` : JSON.stringify(value);
}

const pairs = (table: Table): string[] =>
  Object.entries(table).map(([key, value]) =>
    `${/^[\w-]+$/.test(key) ? key : inline(key)} = ${inline(value)}`
  );

function isToml(text: string): boolean {
  try {
    return Boolean(parse(text));
  } catch {
    return false;
  }
}

/** Cuts out `[section.key]` and its subtables, but not the comments that follow them. */
function withoutTables(text: string, section: string, key: string): string {
  const lines = text.split(/(?<=\n)/);
  for (const block of parseDocument(text).cst.toReversed()) {
    if (block.type !== "Table" || block.key.item.value[0] !== section || block.key.item.value[1] !== key) {
      continue;
    }
    const last = block.items.findLast((item) => item.type === "KeyValue") ?? block.key;
    const first = block.loc.start.line - (lines[block.loc.start.line - 2]?.trim() === "" ? 2 : 1);
    lines.splice(first, last.loc.end.line - first);
  }
  return lines.join("");
}

export function readTomlEntry(text: string, section: string, key: string): unknown {
  return structuredClone((parseTables(text, section)[section] as Table | undefined)?.[key]);
}

/** Sets `section.key`, or removes it when undefined. Comments and the other keys stay. */
export function writeTomlEntry(text: string, section: string, key: string, value: unknown): string {
  const present = readTomlEntry(text, section, key) !== undefined;
  if (value === undefined && !present) return text;
  if (value === undefined) {
    const cut = withoutTables(text, section, key);
    if (readTomlEntry(cut, section, key) === undefined) return cut;
  } else if (!present) {
    // The library would add an inline table, and away from the other servers.
    const gap = text === "" ? [] : text.endsWith("\n") ? [""] : ["", ""];
    const table = [...gap, `[${section}.${key}]`, ...pairs(value as Table), ""];
    const appended = text + table.join(text.includes("\r\n") ? "\r\n" : "\n");
    if (isToml(appended)) return appended;
  }
  const document = parseTables(text, section);
  const servers = (document[section] ??= {}) as Table;
  if (value === undefined) delete servers[key];
  else servers[key] = value;
  return patch(text, document);
}
