import type { Node } from "web-tree-sitter";
import { applyEdits, type Edit, lineEnd, lineStart, removal, skipSpace, slice } from "../../text/spans.ts";
import { type Binding, inList } from "../import_bindings.ts";
import type { Item, Parsed } from "../item.ts";
import { defineLanguage, vscodeGrammar } from "../language.ts";
import { callable, childrenOfType, field, type Shape, STATEMENT, values } from "../shape.ts";
import library from "./libraries/go.ts";
import { goOrigins } from "./origins/go.ts";
import { goProbing } from "./probes/go.ts";
import { goTracer } from "./tracers/go.ts";
import { goTests } from "./testing/go.ts";

export default defineLanguage({
  fence: "go",
  endings: "go",
  otherFences: "golang",
  grammar: vscodeGrammar("go"),
  nodes: { function: "function_declaration", import: "import_declaration", header: "package_clause" },
  classify,
  inside(_, body) {
    const opener = body.children.slice(0, 2).find(({ type }) => type === "(");
    return opener && { start: opener.endIndex, end: body.lastChild!.startIndex };
  },
  // At the top of a file, a call reads as a conversion.
  patternHosts: ["func _() {\n…\n}", "…", "var _ …"],
  packageClause: /^package \w+(?= *(?:\/\/.*)?$)/m,
  classLines: () => undefined,
  tidy: dropUnusedImports,
  namespaces: "group",
  initializer: "init",
  tests: goTests,
  examples: /\/\/ *(?:Unordered o|O)utput:.*(?:\n\s*\/\/.*)*/g,
  failure: 'panic("lex_broken_target");',
  tracer: goTracer,
  probing: goProbing,
  bindings,
  withEntry,
  library,
  origins: goOrigins,
  sharesFolder: true,
});

function classify(node: Node): Shape | undefined {
  if (node.type === "method_declaration") {
    const receiver = field(field(node, "receiver")?.firstNamedChild, "type")?.text.match(/[\p{L}\p{N}_]+/u);
    return callable(node, [...receiver ?? [], field(node, "name")?.text ?? ""]);
  }
  if (/^(const|var|type)_declaration$/.test(node.type)) {
    const list = childrenOfType(node, "var_spec_list")[0] ?? node;
    if (list.lastChild?.type === ")") return { kind: "namespace", names: [""], holder: list, body: list };
    return node.firstNamedChild ? classify(node.firstNamedChild) : STATEMENT;
  }
  if (/^(const_spec|var_spec|type_spec|type_alias)$/.test(node.type)) {
    return values(node.childrenForFieldName("name").filter(({ isNamed }) => isNamed));
  }
}

const isStandard = (path: string): boolean => !path.split("/")[0]!.includes(".");

function bindings(statement: string): Binding[] {
  const entries = statement.replace(/^import/, "").replace(/(^|\s)\/\/.*/g, "");
  return [...entries.matchAll(/(?:([\w.]+) +)?"([^"]+)"/g)].map(([entry, alias, path]) => {
    // A package's name is only sure to be its folder's in the standard library.
    const folder = path!.replace(/[/.]v\d+$/, "").split("/").at(-1)!;
    const name = alias ?? (isStandard(path!) ? folder : undefined);
    return {
      ...inList("", entry, `import ${entry}`),
      name: name === "_" || name === "." ? undefined : name,
      likelyName: name ? undefined : folder.replace(/^go-|[-.]go$/, ""),
    };
  });
}

/** Keeps the order that gofmt wants, with the standard library in the first group. */
function withEntry(statement: string, entry: string): string | undefined {
  const block = /^import\s*\(/.test(statement)
    ? statement
    : `import (\n\t${statement.replace(/^import\s*/, "")}\n)`;
  const lines = block.split("\n");
  if (lines.length < 2 || statement.includes('"C"')) return undefined;
  const pathOf = (line: string): string => /"([^"]+)"/.exec(line)?.[1] ?? "";
  const [paths, path] = [lines.map(pathOf), pathOf(entry)];
  const peers = [...paths.keys()].filter((at) => paths[at] && isStandard(paths[at]) === isStandard(path));
  const next = peers.find((index) => paths[index]! > path);
  const at = next ?? (peers.length > 0 ? peers.at(-1)! + 1 : isStandard(path) ? 1 : lines.length - 1);
  const apart = peers.length === 0 && lines.length > 2;
  const added = !apart ? `\t${entry}` : at === 1 ? `\t${entry}\n` : `\n\t${entry}`;
  return lines.toSpliced(at, 0, added).join("\n");
}

/** Go refuses an unused import, and a model that is shown one function cannot take an import out. */
function dropUnusedImports(before: Parsed, after: Parsed): string {
  const importsOf = ({ items, text }: Parsed): [Item, Binding[]][] =>
    items.filter(({ kind }) => kind === "import").map((item) => [item, bindings(slice(text, item.code))]);
  const uses = ({ text }: Parsed, name: string): boolean =>
    new RegExp(`(?<![\\w.])${name}\\.\\w`).test(text.replace(/^[ \t]*\/\/.*/gm, ""));
  const had = new Set(importsOf(before).flatMap(([, all]) => all.map(({ key }) => key)));
  const { text } = after;
  const edits = importsOf(after).flatMap(([item, all]): Edit[] => {
    const unused = all.filter(({ key, name }) =>
      name && /^\w+$/.test(name) && name !== "C" && !uses(after, name) &&
      (!had.has(key) || uses(before, name))
    );
    if (unused.length > 0 && unused.length === all.length) return [removal(text, item)];
    return unused.flatMap(({ list }) => {
      const at = text.indexOf(list!.entry, item.code.start);
      const start = lineStart(text, at);
      return skipSpace(text, start) === at ? [removal(text, { start: at, end: lineEnd(text, at) })] : [];
    });
  });
  return applyEdits(text, edits);
}
