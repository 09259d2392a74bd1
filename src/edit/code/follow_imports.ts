import type { Node } from "web-tree-sitter";
import type { Intent } from "../../packet/intent.ts";
import type { Binding } from "../../syntax/import_bindings.ts";
import { spanOf } from "../../syntax/nodes.ts";
import { codeOf, type Item, type Outline, type Parse } from "../../syntax/outline.ts";
import type { ParseTree } from "../../syntax/parsers.ts";
import { applyEdits, type Edit, removal } from "../../text/spans.ts";
import { addImports, bindingsIn, importsIn } from "./imports.ts";

/** The names that a file's code uses: not its imports, its comments, or the members that follow a dot. */
function namesUsed(outline: Outline, root: Node | undefined): Set<string> {
  const comments = root?.descendantsOfType(["comment", "line_comment", "block_comment"]).map(spanOf) ?? [];
  const blanks = [...importsIn(outline.items), ...comments].map(({ start, end }) => ({
    start,
    end,
    text: " ",
  }));
  return new Set(
    applyEdits(outline.text, blanks).match(/(?<![\p{L}\p{N}_$]|(?<!\.)\.)[\p{L}_$][\p{L}\p{N}_$]*/gu),
  );
}

/** An import statement without some of its entries. */
function withoutEntries(outline: Outline, item: Item, unused: readonly Binding[]): Edit[] {
  let code = codeOf(outline, item);
  for (const binding of unused) {
    const entry = RegExp.escape(binding.list?.entry ?? binding.key).replaceAll("\\x20", "\\s+");
    const alone = new RegExp(`^[ \\t]+${entry},?[ \\t]*\\n`, "m");
    code = code.replace(
      alone.test(code)
        ? alone
        : new RegExp(`(?<=[\\s({,])${entry}\\s*,[ \\t]*|,\\s*${entry}(?=\\s*(?:[)};]|$))`),
      "",
    );
  }
  return [{ ...item.code, text: code }];
}

/**
 * A changed file with its imports brought in line: those that the change left unused go, and of the `offered`
 * statements, what its code uses is added.
 */
export function followImports(
  { original, text }: { original: string; text: string },
  offered: readonly string[],
  { parse, parseTree, intent }: { parse: Parse; parseTree: ParseTree; intent: Intent },
): string {
  const usedIn = (outline: Outline): Set<string> => {
    using tree = parseTree(outline.text);
    return namesUsed(outline, tree?.rootNode);
  };
  const after = parse(text);
  const imports = importsIn(after.items);
  if (imports.length + offered.length === 0) return text;
  const used = usedIn(after);
  let usedBefore: Set<string> | undefined;
  const isOrphan = ({ name }: Binding): boolean =>
    name !== undefined && !used.has(name) && (usedBefore ??= usedIn(parse(original))).has(name);
  const wanted = offered.flatMap((statement) => after.language.bindings(statement))
    .filter(({ name }) => name === undefined || used.has(name));
  // New ones go in first, so that they can take their place from those that go.
  const added = wanted.length > 0 ? parse(addImports(after, wanted, intent)) : after;
  return applyEdits(
    added.text,
    importsIn(added.items).flatMap((item) => {
      const all = bindingsIn(added, [item]);
      const unused = all.filter(isOrphan);
      if (unused.length === 0) return [];
      return unused.length === all.length ? [removal(added.text, item)] : withoutEntries(added, item, unused);
    }),
  );
}
