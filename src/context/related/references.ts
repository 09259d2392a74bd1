import type { Node } from "web-tree-sitter";
import type { Syntax } from "../../syntax/parsers.ts";
import { wordsOf } from "../../text/spans.ts";

/** A name that a text refers to. */
export interface Reference {
  name: string;
  /** For a name that follows a dot: the word before the dot, or "" where an expression stands there. */
  after?: string;
}

const NAME = /identifier|^name$|^constant$/;
const ACCESS = /^(?:\.|\?\.|::|->)$/;

export const referencesInProse = (text: string): Reference[] =>
  [...text.matchAll(/(?<=(?:(\w+)(?:\.|::))?)(?<![\w$])[\p{L}_$][\p{L}\p{N}_$]*/gu)]
    .map(([name, after]) => ({ name, after }));

/** The names in a piece of the file `path`, in order, less those in comments and strings. It need not parse. */
export async function referencesInCode(syntax: Syntax, path: string, code: string): Promise<Reference[]> {
  const file = { path, text: code };
  using tree = (await syntax.treesFor(file))?.(code);
  if (!tree) return [];
  const { language } = (await syntax.outline({ path, text: "" }))!;
  const references: Reference[] = [];
  const leaves: Node[] = [];
  for (const pending = [tree.rootNode]; pending.length > 0;) {
    const node = pending.pop()!;
    if (node.childCount > 0) {
      pending.push(...node.children.toReversed());
      continue;
    }
    const [owner, dot] = leaves.slice(-2);
    leaves.push(node);
    if (NAME.test(node.type)) {
      const after = dot && ACCESS.test(dot.type) ? /^[\w$]*$/.exec(owner!.text)?.[0] ?? "" : undefined;
      references.push({ name: node.text, after });
    } else if (/^[A-Z][^\n]*$/.test(node.text) && language.quotesCode?.(node)) {
      references.push(...[...wordsOf(node.text)].map((name) => ({ name })));
    }
  }
  return references;
}
