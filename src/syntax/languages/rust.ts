import type { Node } from "web-tree-sitter";
import { withoutSpace } from "../../text/spans.ts";
import { type Binding, inList, wholeImport } from "../import_bindings.ts";
import { defineLanguage, vscodeGrammar } from "../language.ts";
import { field, type Shape, values } from "../shape.ts";
import library from "./libraries/rust.ts";
import { rustOrigins } from "./origins/rust.ts";
import { rustProbing } from "./probes/rust.ts";
import { rustTracer } from "./tracers/rust.ts";
import { rustTests } from "./testing/rust.ts";

export default defineLanguage({
  fence: "rust",
  endings: "rs",
  grammar: vscodeGrammar("rust"),
  nodes: {
    function: "function_item function_signature_item",
    type: "trait_item mod_item",
    value:
      "struct_item enum_item union_item const_item static_item type_item associated_type macro_definition",
    import: "use_declaration extern_crate_declaration",
    header: "inner_attribute_item",
  },
  classify,
  patternHosts: ["fn f() {\n…\n}", "type T = …;"],
  docComment: "///",
  classLines: (name) => [`impl ${name} {`, "}"],
  implicitReturn: true,
  isMember: ({ item, code }) => item.kind === "function" && /^[^{]*\b(Self\b|self\b(?!::))/.test(code),
  guardSign: /^#\[cfg\(/,
  testSign: /^#\[(cfg\((all\()?test\b|(\w+::)?(rs)?test\b)/,
  testsInComments: true,
  examples: /\/\/[/!] *assert(?:_eq|_ne)?!.*/g,
  alteredTests,
  tests: rustTests,
  failure: 'if true { panic!("lex_broken_target"); }',
  tracer: rustTracer,
  probing: rustProbing,
  bindings,
  library,
  origins: (statement, from) => rustOrigins(bindings(statement), from),
  movedImport: (statement) =>
    /\buse (?:self|super)::/.test(statement) ? undefined : statement.replace(/^pub\S* /, ""),
});

function classify(node: Node): Shape | undefined {
  if (node.type === "mod_item" && !field(node, "body")) return values([field(node, "name")], "declaration");
  if (node.type !== "impl_item") return undefined;
  const type = field(node, "type");
  const name = (field(type, "type") ?? type)?.text.split("::").at(-1) ?? "";
  const trait = withoutSpace(field(node, "trait")?.text ?? "").replace(/^(\w+::)+/, "");
  return {
    kind: "type",
    names: [name],
    variant: `impl ${trait}`.trim(),
    holder: node,
    body: field(node, "body"),
  };
}

function bindings(statement: string): Binding[] {
  const [, keyword, tree] = /^((?:pub\S* )?use )(.*);$/s.exec(statement.replace(/\/\/.*/g, "")) ?? [];
  if (!tree) return [wholeImport(statement)];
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
}

const TEST_MODULE =
  /^([ \t]*)(?:#\[.*\]\s*){0,8}#\[cfg\(test\)\]\s*(?:#\[.*\]\s*)*(?:pub(?:\(\w+\))? )?mod \w+(?:;| *\{[^]*?^\1\})/gm;

/** Anything new in the module but a test could stand in for the code under test. */
function onlyAddsTests(module: string, now: string): boolean {
  const layoutless = (code: string): string => code.replace(/[\s,]+/g, "");
  const others = (code: string): number =>
    code.split(/\b(?:fn|use|mod|macro_rules|struct|static)\b/).length -
    code.split(/#\[(?:\w+::)?test\b/).length;
  return layoutless(now).startsWith(layoutless(module).slice(0, -1)) && others(now) === others(module);
}

function alteredTests(before: string, after: string, symbols: string[]): string | undefined {
  const mayStand = (module: string): boolean | undefined =>
    module.match(/(?<=\b(?:mod|fn) )[\p{L}\p{N}_]+/gu)?.some((name) => symbols.includes(name)) ||
    after.match(TEST_MODULE)?.some((now) => onlyAddsTests(module, now));
  return (before.match(TEST_MODULE) ?? []).every(mayStand) ? undefined : "#[cfg(test)] module";
}
