import { bindingsIn, importsIn } from "./imports.ts";
import { isTestPath } from "../../syntax/languages/registry.ts";
import { codeOf, definitionsOf, type Item, throughNamespaces } from "../../syntax/outline.ts";
import { isInlineTest } from "../../syntax/inline_tests.ts";
import { type Code, type CodeEdit } from "./read_code.ts";
import { applyEdits, removal, slice, withoutSpace, wordsOf } from "../../text/spans.ts";

const ANNOUNCES =
  /^\W*((an? |some )?(example|sample|usage|demo)s?\b|(run |unit |quick |simple )?test(s|ing)?\b)/i;
const SHOWS = /^(print\(|assert\b|console\.(log|assert)\(|puts |p |echo |var_dump\(|print_r\()/;

/** The reply's text without the sample tests and usage lines that weak models put after their answer. */
export function withoutSamples({ file, path, intent }: CodeEdit, { outline, items }: Code): string {
  if (isTestPath(path)) return outline.text;
  const oldNames = new Set(definitionsOf(file.items).map(({ name }) => name));
  const oldCode = new Set(
    throughNamespaces(file.items).map((item) => withoutSpace(codeOf(file, item)).slice(0, 24)),
  );
  const isNew = (item: Item): boolean =>
    item.name
      ? !oldNames.has(item.name) && !intent.words.has(item.name)
      : !oldCode.has(withoutSpace(codeOf(outline, item)).slice(0, 24));
  const isSampleTest = (item: Item): boolean =>
    isNew(item) && isInlineTest(outline, item) && !intent.writesTests;
  const isAnnounced = (item: Item): boolean =>
    (item.kind === "comment" || item.leads[0]?.kind === "comment") &&
    ANNOUNCES.test(slice(outline.text, item).slice(0, 60));

  const inAnswers = wordsOf(
    items.filter((item) => item.body && item.kind !== "statement" && !isSampleTest(item))
      .map((item) => codeOf(outline, item)).join("\n"),
  );
  const isAnswer = (item: Item): boolean =>
    !isNew(item) || (item.kind === "value" && !/^[a-z]/.test(item.name) && inAnswers.has(item.name)) ||
    ((item.kind === "function" || item.kind === "type" || item.kind === "namespace") && !isSampleTest(item) &&
      !(item.name === "main" && isAnnounced(item))) ||
    /^(export\b|module\.exports|__all__)/.test(codeOf(outline, item).slice(0, 20));
  const lastAnswer = items.findLastIndex(isAnswer);
  const defined = new Set(
    definitionsOf(items.slice(0, lastAnswer + 1)).map(({ name }) => name).filter((name) => name !== "main"),
  );
  const isUsage = (item: Item): boolean => {
    const code = codeOf(outline, item);
    if (code.startsWith("if __name__") && /\b(unittest|pytest)\.main\(/.test(code)) {
      return !intent.writesTests;
    }
    if (intent.writesProgram) return false;
    const shows = SHOWS.test(code) && !/argv|input\(|\$[1@]|ARGV/.test(code) &&
      !wordsOf(code).isDisjointFrom(defined);
    return shows || isAnnounced(item);
  };
  const tail = lastAnswer < 0 || defined.size === 0 ? [] : items.slice(lastAnswer + 1);
  const first = tail.findIndex((item) => isSampleTest(item) || isUsage(item));
  const samples = new Set([
    ...first < 0 ? [] : tail.slice(first),
    ...defined.size > 0 ? items.filter(isSampleTest) : [],
  ]);
  if (samples.size === 0) return outline.text;

  const wordsIn = (chosen: Item[]): Set<string> =>
    wordsOf(chosen.map((item) => slice(outline.text, item)).join("\n"));
  const onlyTheirs = wordsIn([...samples]).difference(
    wordsIn(items.filter((item) => !samples.has(item) && item.kind !== "import")),
  );
  const imports = importsIn(items).filter((item) =>
    isNew(item) &&
    bindingsIn(outline, [item]).every(({ name }) => name && (onlyTheirs.has(name) || defined.has(name)))
  );
  return applyEdits(outline.text, [...samples, ...imports].map((item) => removal(outline.text, item)));
}
