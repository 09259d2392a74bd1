import { createScanner, getNodeValue, type Node, type ParseError, parseTree } from "jsonc-parser";

// jsonc-parser's own `modify` reformats the lines around an edit, and drops the comments beside a removed key.

const endOf = (node: Node): number => node.offset + node.length;
const splice = (text: string, from: number, to: number, put = ""): string =>
  text.slice(0, from) + put + text.slice(to);
const propertyOf = (object: Node, key: string): Node | undefined =>
  object.children!.findLast((property) => property.children![0]!.value === key);

function parseObject(text: string): Node {
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true });
  if (errors[0]) {
    throw new Error(`not valid JSON at line ${text.slice(0, errors[0].offset).split("\n").length}`);
  }
  if (tree?.type !== "object") throw new Error("not a JSON object");
  return tree;
}

function sectionOf(root: Node, section: string): Node | undefined {
  const node = propertyOf(root, section)?.children?.[1];
  if (node && node.type !== "object") throw new Error(`"${section}" is not an object`);
  return node;
}

/** Where the comma that follows `node` stands, past any comments. */
function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
}

const indentAt = (text: string, offset: number): string =>
  /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", offset) + 1))![0];

const indentUnit = (text: string): string => /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
const lineEnd = (text: string): string => text.includes("\r\n") ? "\r\n" : "\n";

const render = (text: string, value: unknown, indent: string): string =>
  JSON.stringify(value, null, indentUnit(text)).replaceAll("\n", lineEnd(text) + indent);

function append(text: string, object: Node, key: string, value: unknown): string {
  const last = object.children!.at(-1);
  if (last && !text.slice(object.offset, endOf(object)).includes("\n")) {
    return splice(text, endOf(last), endOf(last), `,${JSON.stringify(key)}:${JSON.stringify(value)}`);
  }
  const outer = indentAt(text, object.offset);
  const indent = outer + indentUnit(text);
  const close = endOf(object) - 1;
  const at = text.slice(0, close).trimEnd().length;
  const added = `${lineEnd(text)}${indent}${JSON.stringify(key)}: ${render(text, value, indent)}` +
    (text.slice(at, close).includes("\n") ? "" : lineEnd(text) + outer);
  const appended = splice(text, at, at, added);
  return last && commaAfter(text, last) === undefined
    ? splice(appended, endOf(last), endOf(last), ",")
    : appended;
}

function remove(text: string, object: Node, property: Node): string {
  const previous = object.children![object.children!.indexOf(property) - 1];
  const [after, before] = [commaAfter(text, property), previous && commaAfter(text, previous)];
  const ownLine = /\r?\n[ \t]*$/.exec(text.slice(0, property.offset));
  const restOfLine = text.slice(after === undefined ? endOf(property) : after + 1).split("\n", 1)[0]!;
  const from = ownLine && restOfLine.trim() === "" ? ownLine.index : property.offset;
  if (after !== undefined) return splice(splice(text, after, after + 1), from, endOf(property));
  const removed = splice(text, from, endOf(property));
  return before === undefined ? removed : splice(removed, before, before + 1);
}

export function readJsonEntry(text: string, section: string, key: string): unknown {
  if (text.trim() === "") return undefined;
  const servers = sectionOf(parseObject(text), section);
  const value = servers && propertyOf(servers, key)?.children?.[1];
  return value && structuredClone(getNodeValue(value));
}

/** Sets `section.key`, or removes it when undefined. Every other byte but a comma stays. */
export function writeJsonEntry(text: string, section: string, key: string, value: unknown): string {
  if (text.trim() === "") return value === undefined ? text : writeJsonEntry("{}\n", section, key, value);
  const root = parseObject(text);
  const servers = sectionOf(root, section);
  if (!servers) return value === undefined ? text : append(text, root, section, { [key]: value });
  const property = propertyOf(servers, key);
  if (!property) return value === undefined ? text : append(text, servers, key, value);
  if (value === undefined) return remove(text, servers, property);
  const old = property.children![1]!;
  return splice(text, old.offset, endOf(old), render(text, value, indentAt(text, property.offset)));
}
