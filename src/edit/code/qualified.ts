import { allItems, definitionsOf, type Item, type Outline, type Parse } from "../../syntax/outline.ts";
import { knownLines, lineEnd } from "../../text/spans.ts";

/** The first line of a function that is spelled `Owner.name`: after a keyword, or with its brace to come. */
const QUALIFIED =
  /^(?![ \t]*(?:return|await|new|else|throw)\b)([ \t]*(?:[\w<>[\],*&:()?]{1,60} ){0,6}[*&]?)(?:\w+(?:\.|::))*(\w+)(?:\.|::|#)(~?\w+[?!]?)(?=[ (<\n]|$)/gm;
const KEYWORD = /\b(def|fn|func?|function) $/;
const OPENS_BODY = /^(<[^(\n]*>)? ?\((?!.*(=>|\bfunction\b))[^;{}]*\)[^;{}=()]*\{/;

/**
 * A model that is asked for `Box.size` may write `def Box.size(self)`. Gives the block without such owners, and the
 * methods that they named. With `alsoNew`, a method that the class has yet to get loses its owner too.
 */
export function withoutOwners(
  { file, parse }: { file: Outline; parse: Parse },
  block: string,
  alsoNew = false,
): { block: string; named: Item[] } {
  const named: Item[] = [];
  const definitions = definitionsOf(file.items);
  let reply: Outline | undefined;
  // `if Box::empty(b) {` opens a block as a definition would.
  const isCall = (at: number): boolean =>
    knownLines(file.text).has(block.slice(at, lineEnd(block, at)).trim()) ||
    allItems((reply ??= parse(block)).items).some(({ kind, body }) =>
      kind === "function" && body && body.start <= at && at < body.end
    );
  const plain = block.replace(QUALIFIED, (head, before: string, owner, name, at: number) => {
    if (!KEYWORD.test(before) && !OPENS_BODY.test(block.slice(at + head.length))) return head;
    const methods = definitions.filter(({ path }) => path.at(-1) === name && path.at(-2) === owner);
    const isInClass = (method: Item): boolean =>
      method.parent?.name === owner && method.variant !== "singleton" &&
      !method.variant.startsWith("declaration");
    const isMeant = methods.length > 0
      ? methods.every(isInClass)
      : alsoNew && definitions.some(({ kind, name }) => kind === "type" && name === owner);
    if (!isMeant || isCall(at)) return head;
    named.push(...methods);
    return before + name;
  });
  return { block: plain, named };
}
