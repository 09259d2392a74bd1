import { posix } from "node:path";
import { fenceFits, languageOf, languageOfFence } from "../../syntax/languages/registry.ts";
import { splitSymbol } from "../../syntax/outline.ts";
import type { FencedBlock } from "./blocks.ts";
import type { SourceFile } from "../../syntax/scope.ts";

export const CANNOT_FILE = "EXECUTOR_CANNOT.md";

const KEYED = /\b(?:path|file(?:name|path|_path)?|title)\s*[=:]\s*(?:"([^"]+)"|'([^']+)'|(.+))/i;
const LIKE_A_PATH = /^[\p{L}\p{N}_@~./\\:[\]()+-]+\.[a-z]\w{0,9}(#\S+)?$/iu;
const PLACEHOLDER = /^<.*>$|^\/?path\/to\/|^(file(name)?|path|FILE|PATH)$/;
const MAX_LABEL_CHARS = 400;

const normalized = (name: string): string =>
  name.trim().replace(/^["'`]|["'`]$/g, "").replaceAll("\\", "/").replace(/^(\.\/)+/, "").normalize("NFC");

/** The listed file that a name stands for: its path, the end of its path, or its path below some folder. */
export function fileNamed(name: string, files: readonly SourceFile[]): SourceFile | undefined {
  const whole = normalized(name);
  const withoutTarget = whole.replace(/#.*|:\d+(-\d+)?$|\s+(\(|\w+=).*/, "");
  for (const wanted of [whole, withoutTarget, whole.replace(/^[ab]\//, "")]) {
    const isAbsolute = /^(\/|[a-z]:\/)/i.test(wanted) && !wanted.includes("../");
    const tests = [
      (path: string) => path === wanted,
      (path: string) => path.endsWith(`/${wanted}`) || (isAbsolute && wanted.endsWith(`/${path}`)),
      (path: string) => path.toLowerCase() === wanted.toLowerCase(),
    ];
    const found = tests.map((test) => files.filter(({ path }) => test(path.normalize("NFC")))).find((all) =>
      all.length > 0
    );
    if (found?.length === 1) return found[0];
  }
}

/** The file name that a block carries, on its fence, on its first line or above it, and its code without that name. */
export function nameOf(block: FencedBlock, files: readonly SourceFile[]): { name?: string; code: string } {
  const isName = (name: string | undefined): name is string =>
    !!name && !PLACEHOLDER.test(name) && (LIKE_A_PATH.test(name) || !!fileNamed(name, files));
  const keyed = (text: string): string | undefined => KEYED.exec(text)?.slice(1).find(Boolean)?.trim();

  const info = block.info.slice(0, MAX_LABEL_CHARS);
  const keyedName = keyed(info);
  const onFence = keyedName && !PLACEHOLDER.test(keyedName)
    ? keyedName
    : [info.replace(/^[\w+#-]+[: ]\s*/, ""), languageOfFence(info) ? "" : info].find(isName);

  const first = block.code.trimStart().split("\n", 1)[0]!.slice(0, MAX_LABEL_CHARS).trim();
  const bare = first.replace(/^(#|\/\/|\/\*|<!--|--)\s*|\s*(\*\/|-->)$/g, "");
  const spelled = /^(path|file(name|path)?)(=|: ?)/i.test(bare) ? keyed(bare) : bare;
  const listed = spelled && fileNamed(spelled, files);
  const isLabel = listed
    ? !listed.text?.slice(0, 2000).includes(first) && (bare !== first || !/[=:] ?["']/.test(first))
    : spelled === CANNOT_FILE || (bare !== first && !onFence && isName(spelled) && spelled.includes("/") &&
      !files.some(({ text }) => text?.slice(0, 2000).includes(first)));
  const agrees = !onFence || !listed || fileNamed(onFence, files) === listed;
  const code = isLabel && agrees ? block.code.trimStart().replace(/^.*\n?/, "") : block.code;

  const label = lastLine(block.intro)
    .replace(/^(#+|[-*]|\d+[.)])\s+/, "")
    .replace(/\*\*|`/g, "")
    .replace(/(\s+\([^()]*\))?:?\s*$/, "")
    .replace(/^((new|updated|modified) )?(file(name)?|path)\s*[:=]?\s*(?=\S)(?<=[\s:=])/i, "");
  return { name: onFence ?? (isLabel || listed ? spelled : undefined) ?? [label].find(isName), code };
}

const lastLine = (text: string): string =>
  text.slice(text.lastIndexOf("\n") + 1).slice(-MAX_LABEL_CHARS).trim();

/** The names that a text seems to define, in any language; for where no parser is at hand. */
export function definedNames(text: string): string[] {
  const definition =
    /^[ \t]{0,40}(?:(?:[\w@()]{1,20} ){0,5}(?:def|class|function\*?|func|fun|fn|struct|interface|enum|trait|object)(?: \([^()\n]{0,80}\))? (?:self\.)?([\w$-]+)|(?!return|else|new|throw|await)(?:[\w<>[\],*&:]{1,60} ){0,6}[*&]?(?:\w{1,60}::)?(?!(?:if|for|while|switch|catch)\b)(\w+) ?\([^;\n]{0,200}\{$)|^(?:export )?(?:const |let |var )?(\w+) ?=/gm;
  return [...text.matchAll(definition)].map((match) => (match[1] ?? match[2] ?? match[3])!);
}

/** The one file that a block without a name can be meant for, by its language, its intro and what it defines. */
export function guessFile(block: FencedBlock, files: readonly SourceFile[]): SourceFile | undefined {
  const word = /^[\w+#-]*/.exec(block.info)![0].toLowerCase();
  if (/^(console|output|shell-session|terminal|log)$/.test(word)) return undefined;
  const fitting = files.filter((file) => fenceFits(word, languageOf(file.path, file.text)));
  if (fitting.length <= 1) return fitting[0];
  const intro = lastLine(block.intro);
  const defined = new Set(definedNames(block.code));
  const clues = [
    (file: SourceFile) => intro.includes(file.path),
    (file: SourceFile) => intro.split(/[\s`'"*,:()]+|\.$/).includes(posix.basename(file.path)),
    (file: SourceFile) => file.targets.some(({ symbol }) => defined.has(splitSymbol(symbol ?? "").at(-1)!)),
    (file: SourceFile) => definedNames(file.text ?? "").some((name) => defined.has(name)),
  ];
  return clues.map((clue) => fitting.filter(clue)).find((found) => found.length === 1)?.[0];
}
