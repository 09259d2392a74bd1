import { isTestPath } from "./languages/registry.ts";
import { type Item, type Outline, type Parse, symbolOf, throughNamespaces } from "./outline.ts";
import { applyEdits, type Edit, encloses, indentBefore, insertion, slice } from "../text/spans.ts";

const TEST_CALL = /^(describe|it|test|suite|context)(\.\w+)*[ (]+["'`A-Z{[]/;
const TEST_NAME = /^(test(_|[A-Z]|$)|Test([A-Z_]|$))|Tests?$/;
const CHECKS = /\bassert|\.raises\b|\bexpect\b|\btesting\.[TB]\b|\bTestCase\b|::Test\b/;

export function isInlineTest({ text, language: { testSign } }: Outline, item: Item): boolean {
  if (item.leads.some((lead) => lead.kind === "decorator" && testSign?.test(slice(text, lead)))) return true;
  if (item.kind === "comment" || item.kind === "import") return false;
  const opening = text.slice(item.code.start, Math.min(item.code.end, item.code.start + 100));
  return TEST_CALL.test(opening) || !!testSign?.test(opening) ||
    (item.kind !== "value" && TEST_NAME.test(item.name) && CHECKS.test(slice(text, item.code)));
}

/** The tests that live in a source file. A test file that a packet lists is there to be changed, so it has none. */
export function embeddedTests(outline: Outline, path: string): Item[] {
  const within = (items: Item[]): Item[] =>
    throughNamespaces(items).flatMap((item) =>
      isInlineTest(outline, item) ? [item] : item.kind === "type" ? within(item.children) : []
    );
  return isTestPath(path) || !outline.language.isCode ? [] : within(outline.items);
}

/** `text` with the file's own tests as they were, but for those inside the `targets`, which the packet names. */
export function restoreTests(
  parse: Parse,
  before: Outline,
  text: string,
  path: string,
  targets: Item[],
): string {
  const tests = embeddedTests(before, path).filter((test) =>
    !targets.some((target) => encloses(test, target))
  );
  if (tests.length === 0) return text;
  const after = parse(text);
  const keyOf = (outline: Outline, item: Item): string =>
    item.name ? `${symbolOf(item)} ${item.variant}` : slice(outline.text, item.code).split("\n", 1)[0]!;
  const within = (items: Item[]): Item[] =>
    throughNamespaces(items).flatMap((item) => [item, ...item.kind === "type" ? within(item.children) : []]);
  const present = Map.groupBy(within(after.items), (item) => keyOf(after, item));
  const twins = Map.groupBy(within(before.items), (item) => keyOf(before, item));
  const edits = tests.flatMap((test): Edit[] => {
    const key = keyOf(before, test);
    const [original, namesakes] = [slice(before.text, test), present.get(key) ?? []];
    // A second test of the same name would take the first one's place.
    const extra = namesakes.slice(twins.get(key)!.length).map((item) => ({ ...item, text: "" }));
    const now = namesakes[twins.get(key)!.indexOf(test)];
    if (now) return [{ start: now.start, end: now.end, text: original }, ...extra];
    const owner = test.parent && present.get(keyOf(before, test.parent))?.[0];
    const at = owner?.children.at(-1)?.end ?? text.trimEnd().length;
    return [insertion(at, `\n\n${indentBefore(before.text, test.start) ?? ""}${original}`)];
  });
  return applyEdits(text, edits);
}
