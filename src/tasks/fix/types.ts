import { posix } from "node:path";
import { estimateTokens } from "../../core/text.ts";
import { importsIn } from "../../edit/code/imports.ts";
import { languageOf } from "../../syntax/languages/registry.ts";
import { allItems, codeOf, definitionsOf, type Item, type Outline, stubOf } from "../../syntax/outline.ts";
import { encloses, wordsOf } from "../../text/spans.ts";
import { moduleName } from "../../verify/tests/test_paths.ts";
import type { Snapshot } from "../../workspace/snapshot.ts";
import { flaggedSpan } from "../sites/excerpt.ts";
import type { SiteScene } from "../sites/hunt.ts";

const MAX_TOKENS = 130;
const MAX_DECLARATION_TOKENS = 70;
const MAX_FILES = 30;
/** A name that so many definitions share tells nothing. */
const MAX_NAMESAKES = 2;

const listed = new WeakMap<Snapshot, Promise<string[]>>();

/** The files whose definitions this one can use: those that its imports name, then those beside it. */
async function nearFiles(files: Snapshot, path: string, outline: Outline): Promise<string[]> {
  const imported = importsIn(outline.items).map((item) => codeOf(outline, item)).join("\n").split(/[^\w-]+/);
  const all = await listed.getOrInsertComputed(files, () => files.pathsUnder("."));
  const kin = all.filter((other) =>
    other !== path && languageOf(other).conventions === outline.language.conventions
  );
  const isImported = (other: string): boolean => imported.includes(moduleName(other));
  const isBeside = (other: string): boolean => posix.dirname(other) === posix.dirname(path);
  return [...new Set([...kin.filter(isImported), ...kin.filter(isBeside)])].slice(0, MAX_FILES);
}

/** On one line: a short type whole, a long one with the names of its members, and anything else as its head. */
function declaration(outline: Outline, item: Item): string {
  const head = stubOf(outline, item).replace(/:? ?\{? \.\.\.(?: \})?$/, "");
  if (item.kind === "function") return head;
  const members = item.children.filter(({ name }) => name);
  const whole = codeOf(outline, item).replace(/\s+/g, " ");
  return [
    members.length > 0
      ? `${head} { ${members.map((member) => declaration(outline, member)).join("; ")} }`
      : whole,
    `${head} { ${members.map(({ name }) => name).join(", ")} }`,
  ].find((text) => estimateTokens(text) <= MAX_DECLARATION_TOKENS) ?? head;
}

/** What a type error is about: the function that holds it, and the definitions that its message and its line name. */
export async function typesInvolved({ site, file, syntax }: SiteScene, files: Snapshot): Promise<string[]> {
  const outline = await syntax.outline(file);
  if (!outline) return [];
  const flagged = flaggedSpan(site, file);
  const around = allItems(outline.items).filter((item) => encloses(item, flagged));
  const holder = around.findLast(({ kind, body }) => kind === "function" && body && encloses(body, flagged));
  const quoted = site.message.match(/["'`‘].*["'`’]|\b[A-Z]\w+$/)?.[0] ?? "";
  const names = wordsOf(`${quoted}\n${file.lines[site.line - 1]?.text ?? ""}`);
  const found = new Map<string, string[]>();
  const consult = (source: Outline): void => {
    const own = definitionsOf(source.items).filter((item) => names.has(item.name) && !around.includes(item));
    for (const [name, same] of Map.groupBy(own, ({ name }) => name)) {
      if (!found.has(name) && same.length <= MAX_NAMESAKES) {
        found.set(
          name,
          same.map((item) => declaration(source, item)),
        );
      }
    }
  };
  consult(outline);
  for (const path of await nearFiles(files, file.path, outline)) {
    const text = await files.text(path);
    const other = [...names].some((name) => !found.has(name) && text.includes(name)) &&
      await syntax.outline({ path, text });
    if (other) consult(other);
  }
  let left = MAX_TOKENS;
  return [
    ...holder ? [`The code is inside \`${declaration(outline, holder)}\`.`] : [],
    ...[...names].flatMap((name) => found.get(name) ?? []).map((text) => `Declared elsewhere: \`${text}\``),
  ].filter((line) => estimateTokens(line) <= left && (left -= estimateTokens(line)) >= 0);
}
