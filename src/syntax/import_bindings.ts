import { withoutSpace } from "../text/spans.ts";

/** One thing that an import statement brings in. */
export interface Binding {
  /** Equal for two imports of the same thing. */
  key: string;
  /** The name that code then uses; missing for a wildcard, a header file or a side effect. */
  name?: string;
  /** A statement that imports it alone. */
  statement: string;
  /** Where it is one entry of a list: what the list belongs to, and the entry. */
  list?: { owner: string; entry: string };
}

const lastWord = (text: string): string | undefined => /[\p{L}\p{N}_$]+$/u.exec(text.slice(-200))?.[0];

const entriesOf = (list: string): string[] =>
  list.split(",").map((entry) => entry.trim().replace(/\s+/g, " ")).filter(Boolean);

const inList = (owner: string, entry: string, statement: string, name = lastWord(entry)): Binding => ({
  key: `${owner} ${entry}`,
  name,
  statement,
  list: { owner, entry },
});

export function bindingsOf(statement: string, family: string): Binding[] {
  const found = statement.length < 20_000 ? READERS[family]?.(statement) : undefined;
  const named = /^(import|use) /.test(statement) && family !== "js" && family !== "python";
  const name = named ? lastWord(statement.replace(/\s*;$/, "")) : undefined;
  return found ?? [{ key: withoutSpace(statement).replaceAll("'", '"').replace(/;$/, ""), name, statement }];
}

const READERS: Record<string, (statement: string) => Binding[] | undefined> = {
  python(statement) {
    const [, module, list = ""] =
      /^(?:from (\S+) )?import (.*)$/s.exec(statement.replace(/#.*|[()\\]/g, "")) ?? [];
    return entriesOf(list).map((entry) => {
      if (module && entry !== "*") return inList(module, entry, `from ${module} import ${entry}`);
      if (module) return { key: `${module} *`, statement };
      return {
        key: entry,
        name: entry.includes(" as ") ? lastWord(entry) : entry.split(".")[0],
        statement: `import ${entry}`,
      };
    });
  },

  js(statement) {
    const bare = statement.replace(/\/\/ .*|\/\*.*?\*\//g, "");
    const parts = /^(import (?:type )?)(.*?)( from ["'](.*?)["'].*)$/s.exec(bare) ??
      /^((?:const|let|var) )(.*?)( = require\(["'](.*?)["']\).*)$/s.exec(bare);
    if (!parts) return undefined;
    const [, keyword, clause = "", source, module] = parts;
    const [, before = "", list = ""] = /^([^{]*)(?:\{(.*)\})?/s.exec(clause)!;
    const owner = `${keyword}${module!.replace(/^node:/, "")}`;
    return [
      ...entriesOf(before).map((entry) => ({
        key: `${owner} default ${entry}`,
        name: lastWord(entry),
        statement: keyword + entry + source,
      })),
      ...entriesOf(list).map((entry) => inList(owner, entry, `${keyword}{ ${entry} }${source}`)),
    ];
  },

  go: (statement) =>
    [...statement.replace(/^import/, "").replace(/(^|\s)\/\/.*/g, "").matchAll(/(?:([\w.]+) +)?"([^"]+)"/g)]
      .map(([entry, alias, path]) => {
        // A package's name is only sure to be its folder's in the standard library.
        const isStandard = !path!.split("/")[0]!.includes(".");
        const name = alias ?? (isStandard ? path!.replace(/\/v\d+$/, "").split("/").at(-1) : undefined);
        return {
          ...inList("", entry, `import ${entry}`),
          name: name === "_" || name === "." ? undefined : name,
        };
      }),

  rust(statement) {
    const [, keyword, tree] = /^((?:pub\S* )?use )(.*);$/s.exec(statement.replace(/\/\/.*/g, "")) ?? [];
    if (!tree) return undefined;
    const prefixes = [""];
    const paths: string[] = [];
    for (const [, part = "", mark] of tree.matchAll(/([^{},]*)([{},]|$)/g)) {
      const path = prefixes.at(-1) + part.trim();
      if (mark === "{") prefixes.push(path);
      else if (part.trim()) paths.push(path.replace(/::self$/, ""));
      if (mark === "}") prefixes.pop();
    }
    const isFlat = /^[^{]*\{[^{]*$/.test(tree);
    return paths.map((path) => {
      const split = path.lastIndexOf("::");
      const binding = inList(
        keyword + path.slice(0, Math.max(0, split)),
        path.slice(split < 0 ? 0 : split + 2),
        `${keyword}${path};`,
      );
      const staysInList = !tree.includes("{") || (isFlat && tree.startsWith(`${path.slice(0, split)}::{`));
      return {
        ...binding,
        name: binding.name === "_" ? undefined : binding.name,
        list: staysInList ? binding.list : undefined,
      };
    });
  },
};

/** `statement` with one more entry in its list, or undefined when it has no list to add to. */
export function withEntry(statement: string, entry: string, family: string): string | undefined {
  if (family === "go") return withGoEntry(statement, entry);
  if (family === "python" && !statement.endsWith(")")) return `${statement}, ${entry}`;
  const close = family === "python" ? statement.length - 1 : statement.indexOf("}");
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

/** Keeps the order that gofmt wants, with the standard library in the first group. */
function withGoEntry(statement: string, entry: string): string | undefined {
  const block = /^import\s*\(/.test(statement)
    ? statement
    : `import (\n\t${statement.replace(/^import\s*/, "")}\n)`;
  const lines = block.split("\n");
  if (lines.length < 2 || statement.includes('"C"')) return undefined;
  const pathOf = (line: string): string => /"([^"]+)"/.exec(line)?.[1] ?? "";
  const isStandard = (line: string): boolean => !pathOf(line).split("/")[0]!.includes(".");
  const peers = [...lines.keys()].filter((index) =>
    pathOf(lines[index]!) && isStandard(lines[index]!) === isStandard(entry)
  );
  const next = peers.find((index) => pathOf(lines[index]!) > pathOf(entry));
  const at = next ?? (peers.length > 0 ? peers.at(-1)! + 1 : isStandard(entry) ? 1 : lines.length - 1);
  const apart = peers.length === 0 && lines.length > 2;
  return lines.toSpliced(
    at,
    0,
    ...!apart ? [`\t${entry}`] : at === 1 ? [`\t${entry}`, ""] : ["", `\t${entry}`],
  ).join("\n");
}
