import { Excerpt } from "../syntax/excerpt.ts";
import {
  codeOf,
  definitionsOf,
  isDefinition,
  type Item,
  namesOf,
  type Outline,
  ownerOf,
  throughNamespaces,
} from "../syntax/outline.ts";
import { embeddedTests } from "../syntax/inline_tests.ts";
import { encloses, wordsOf } from "../text/spans.ts";

const SHORT_DEFINITION_TOKENS = 110;
const OUTLINED_NEIGHBOURS = 6;
const EXAMPLES = 2;
const MAX_STUB_LINES = 4;
const CONSTRUCTORS = /^(__init__|constructor|initialize|__construct|new)$/;

/** Imports, then what `about` refers to, then a short neighbour or two in full, then an outline of the nearest. */
export function surroundings(
  outline: Outline,
  targets: Item[],
  namedOwners: Item[],
  about: string,
  maxTokens: number,
): string {
  const excerpt = new Excerpt(outline, maxTokens);
  const words = wordsOf(about);
  const owners = new Set([...namedOwners, ...targets.flatMap((item) => ownerOf(item) ?? [])]);
  const ownerNames = new Set(
    [...owners].map(({ name }) => name).concat(targets.flatMap(({ path }) => path.slice(0, -1))),
  );
  const hidden = [...targets, ...embeddedTests(outline, "")];
  const near = targets[0]?.start ?? namedOwners.at(-1)?.end ?? outline.text.length;
  const others = definitionsOf(outline.items)
    .filter((item) => !hidden.some((target) => encloses(target, item) || encloses(item, target)))
    .filter((item) => !(owners.has(item) && item.kind === "type"))
    .sort((a, b) => Math.abs(a.start - near) - Math.abs(b.start - near));
  const isSibling = (item: Item): boolean =>
    ownerNames.size === 0 ? item.path.length === 1 : ownerNames.has(item.path.at(-2) ?? "");
  let functionsInFull = 0;
  const show = (item: Item): void => {
    if (!excerpt.addCode(item, SHORT_DEFINITION_TOKENS)) excerpt.addStub(item);
    else if (item.kind === "function") functionsInFull++;
  };

  // A target with a body of its own shows the file's style, and which of its imports and values matter.
  const bodyOf = (item: Item): string => outline.text.slice(item.docstring?.end ?? item.code.start, item.end);
  const hasBody = targets.some((item) => bodyOf(item).split("\n").length > MAX_STUB_LINES);

  if (maxTokens > 0) targets.forEach((item) => excerpt.openAround(item));
  const imports = throughNamespaces(outline.items).filter(({ kind }) => kind === "import");
  const used = imports.filter((item) =>
    [...wordsOf(codeOf(outline, item))].slice(-20).some((word) =>
      words.has(word) && !/^(import|from|as|use|using|const|require|include|type)$/.test(word)
    )
  );
  for (const item of [...used, ...hasBody ? [] : imports.slice(0, 10)]) excerpt.addFull(item, maxTokens / 3);

  const state = others.filter((item) =>
    (ownerNames.has(item.name) && item.kind !== "type") ||
    (ownerNames.has(item.path.at(-2) ?? "") && (item.kind === "value" || CONSTRUCTORS.test(item.name)))
  );
  const referred = others.filter((item) =>
    namesOf(item).some((name) => words.has(name)) &&
    (item.path.length === 1 || ownerNames.has(item.path.at(-2)!) || words.has(item.path.at(-2)!))
  );
  for (const item of referred.slice(0, 30)) {
    if (item.kind === "type" && !excerpt.addFull(item, SHORT_DEFINITION_TOKENS)) {
      item.children.filter(isDefinition).slice(0, OUTLINED_NEIGHBOURS).forEach((member) =>
        excerpt.addStub(member)
      );
    }
    show(item);
  }
  state.slice(0, 12).forEach(show);
  const siblings = others.filter((item) => isSibling(item) && !excerpt.has(item))
    .slice(0, OUTLINED_NEIGHBOURS).filter(({ kind }) => !hasBody || kind !== "value");
  for (const item of siblings) {
    if (!hasBody && functionsInFull < EXAMPLES && item.kind === "function") show(item);
    else excerpt.addStub(item);
  }
  return `${excerpt}`;
}
