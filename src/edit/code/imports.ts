import type { Intent } from "../../packet/intent.ts";
import { type Binding, wholeImport } from "../../syntax/import_bindings.ts";
import {
  codeOf,
  indentOfItem,
  isDefinition,
  type Item,
  namesOf,
  type Outline,
  throughNamespaces,
} from "../../syntax/outline.ts";
import { applyEdits, type Edit, insertion, lineStart, wordsOf } from "../../text/spans.ts";

const MAX_IMPORT_CHARS = 20_000;

export const importsIn = (items: readonly Item[]): Item[] =>
  throughNamespaces(items).filter(({ kind }) => kind === "import");

export const bindingsIn = (
  outline: Outline,
  imports: readonly Item[] = importsIn(outline.items),
): Binding[] =>
  imports.map((item) => codeOf(outline, item)).flatMap((code) =>
    code.length < MAX_IMPORT_CHARS ? outline.language.bindings(code) : wholeImport(code)
  );

/** What the `items` of a reply import, less what they only repeat from under an `#if` of the file. */
export function offeredTo(file: Outline, reply: Outline, items: readonly Item[]): Binding[] {
  const had = new Set(bindingsIn(file).map(({ key }) => key));
  return importsIn(items).flatMap((item) =>
    bindingsIn(reply, [item]).filter(({ key }) => !item.conditional || !had.has(key))
  );
}

/** What `after` imports and `before` does not. */
export function newBindings(before: Outline, after: Outline): Binding[] {
  const had = new Set(bindingsIn(before).map(({ key }) => key));
  return bindingsIn(after).filter(({ key }) => !had.has(key));
}

/** The words of a file outside its imports. */
export const wordsUsed = (outline: Outline): Set<string> =>
  wordsOf(applyEdits(outline.text, importsIn(outline.items).map((item) => ({ ...item, text: "" }))));

/**
 * The file with those of `bindings` that it lacks. One whose name is taken is left out, unless the goal
 * names where it comes from and it can take the place of a whole statement.
 */
export function addImports(file: Outline, bindings: readonly Binding[], intent?: Intent): string {
  const imports = importsIn(file.items);
  const guarded = importsIn(file.items.flatMap((item) => item.kind === "statement" ? item.children : []));
  const present = bindingsIn(file, [...imports.filter((item) => !item.conditional), ...guarded]);
  const keys = new Set(present.map(({ key }) => key));
  // `import os.path` beside `import os` is no clash.
  const bound = (binding: Binding): string[] =>
    binding.name && !/^import \w+\.[\w.]+$/.test(binding.statement) ? [binding.name] : [];
  const defined = throughNamespaces(file.items).filter((item) =>
    isDefinition(item) && item.path.length === 1 && !item.variant.startsWith("impl")
  );
  const taken = new Set([...present.flatMap(bound), ...defined.flatMap(namesOf)]);

  const lists = new Map<string, { item?: Item; text: string }>();
  for (const item of imports) {
    if (item.conditional || item.leads.some(({ kind }) => kind === "decorator")) continue;
    const list = bindingsIn(file, [item]).findLast((binding) => binding.list)?.list;
    if (list) lists.set(list.owner, { item, text: codeOf(file, item) });
  }
  const statements = new Set(lists.values());
  for (const binding of bindings) {
    if (keys.has(binding.key)) continue;
    keys.add(binding.key);
    if (bound(binding).some((name) => taken.has(name))) {
      const item = imports.find((item) =>
        `${bindingsIn(file, [item]).map(({ name }) => name)}` === binding.name &&
        [...wordsOf(binding.statement).difference(wordsOf(codeOf(file, item)))].some((word) =>
          intent?.words.has(word)
        )
      );
      if (!item) continue;
      for (const statement of statements) if (statement.item === item) statements.delete(statement);
      statements.add({ item, text: binding.statement });
      continue;
    }
    const host = binding.list && lists.get(binding.list.owner);
    const text = host && binding.list && file.language.withEntry(host.text, binding.list.entry);
    if (host && text) host.text = text;
    else {
      const statement = { text: binding.statement };
      statements.add(statement);
      if (binding.list && !host) lists.set(binding.list.owner, statement);
    }
  }
  const edits: Edit[] = [...statements].flatMap(({ item, text }) => item ? [{ ...item.code, text }] : []);
  const added = [...statements].filter(({ item }) => !item).map(({ text }) => text);
  const isFirst = (text: string): boolean => !!file.language.firstImport?.test(text);
  const [first, rest] = [added.filter(isFirst), added.filter((text) => !isFirst(text))];
  if (imports[0] && first.length > 0) edits.push(insertion(imports[0].start, `${first.join("\n")}\n`));
  const lines = imports[0] ? rest : [...first, ...rest];
  return applyEdits(file.text, lines.length > 0 ? [...edits, placeImports(file, lines)] : edits);
}

/** After the imports at the top of the file; failing those, after its header. */
function placeImports(file: Outline, lines: string[]): Edit {
  const { importsBeside, gap } = file.language;
  const items = importsBeside ? throughNamespaces(file.items) : file.items;
  const firstCode = items.findIndex((item) =>
    item.kind === "function" || item.kind === "type" || item.kind === "namespace"
  );
  const top = (firstCode < 0 ? items : items.slice(0, firstCode)).filter((item) => !item.conditional);
  const firstImport = top.findIndex(({ kind }) => kind === "import");
  const runEnd = top.findIndex((item, index) =>
    index > firstImport && item.kind !== "import" && item.kind !== "comment"
  );
  const last = (runEnd < 0 ? top : top.slice(0, runEnd)).findLast(({ kind }) => kind === "import");
  if (last) return insertion(last.end, lines.map((line) => `\n${indentOfItem(file, last)}${line}`).join(""));
  const header = top.findLast((item) =>
    item.kind === "header" &&
    !(importsBeside === "above" && item.code.start === item.start &&
      codeOf(file, item).startsWith("namespace"))
  );
  const space = importsBeside === "below"
    ? file.items.find(({ kind }) => kind === "namespace")?.body?.start
    : undefined;
  const at = space ?? header?.end;
  if (at !== undefined) return insertion(at, `\n\n${lines.join("\n")}`);
  const first = file.items[0]?.kind === "comment" && file.items[1] && !file.items[1].conditional
    ? file.items[1].start
    : 0;
  const below = "\n".repeat(firstCode === 0 ? gap + 1 : 2);
  return insertion(lineStart(file.text, first), lines.join("\n") + below);
}
