import { posix } from "node:path";
import { withoutSpace } from "../text/spans.ts";

/** One thing that an import statement brings in. */
export interface Binding {
  /** Equal for two imports of the same thing. */
  key: string;
  /** The name that code then uses; missing for a wildcard, a header file or a side effect. */
  name?: string;
  /** The name that it most likely brings, where only the imported code can tell. */
  likelyName?: string;
  /** A statement that imports it alone. */
  statement: string;
  /** Where it is one entry of a list: what the list belongs to, and the entry. */
  list?: { owner: string; entry: string };
}

export const lastWord = (text: string): string | undefined => /[\p{L}\p{N}_$]+$/u.exec(text.slice(-200))?.[0];

export const listEntries = (list: string): string[] =>
  list.split(",").map((entry) => entry.trim().replace(/\s+/g, " ")).filter(Boolean);

export const inList = (owner: string, entry: string, statement: string, name = lastWord(entry)): Binding => ({
  key: `${owner} ${entry}`,
  name,
  statement,
  list: { owner, entry },
});

/** A path that is relative to the file `from`, as the file `to` must write it. */
export const rebased = (path: string, from: string, to: string): string =>
  posix.relative(posix.join("/", to, ".."), posix.join("/", from, "..", path));

/** An import that is not taken apart. */
export const wholeImport = (statement: string, name?: string): Binding => ({
  key: withoutSpace(statement).replaceAll("'", '"').replace(/;$/, ""),
  name,
  statement,
});

/** `statement` with one more entry in the list that ends at `close`, laid out like the others. */
export function withLastEntry(
  statement: string,
  entry: string,
  close = statement.indexOf("}"),
): string | undefined {
  if (close < 0) return undefined;
  const head = statement.slice(0, close).trimEnd();
  const lastLine = head.slice(head.lastIndexOf("\n") + 1);
  if (/#|\/\//.test(lastLine)) return undefined;
  const separator = head.includes("\n") ? `\n${/^\s*/.exec(lastLine)![0]}` : " ";
  const added = head.endsWith(",")
    ? `${separator}${entry},`
    : /[{(]$/.test(head)
    ? entry
    : `,${separator}${entry}`;
  return head + added + statement.slice(head.length);
}
