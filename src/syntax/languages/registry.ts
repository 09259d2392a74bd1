import { posix } from "node:path";
import { defineLanguage, type Language } from "../language.ts";
import bash from "./bash.ts";
import c from "./c.ts";
import component from "./component.ts";
import csharp from "./csharp.ts";
import css from "./css.ts";
import formats from "./formats.ts";
import go from "./go.ts";
import java from "./java.ts";
import javascript from "./javascript.ts";
import kotlin from "./kotlin.ts";
import php from "./php.ts";
import python from "./python.ts";
import ruby from "./ruby.ts";
import rust from "./rust.ts";
import swift from "./swift.ts";
import toml from "./toml.ts";
import yaml from "./yaml.ts";

export const LANGUAGES: Language[] = [
  python,
  javascript,
  component,
  go,
  rust,
  java,
  kotlin,
  swift,
  c,
  csharp,
  ruby,
  php,
  bash,
  css,
  yaml,
  toml,
  formats,
].flat();

export const TREE_SITTER = "web-tree-sitter/web-tree-sitter.wasm";
export const AST_GREP = "@ast-grep/wasm/wasm_bg.wasm";
export const GRAMMARS: string[] = [...new Set(LANGUAGES.flatMap(({ grammar }) => grammar ?? []))];

export const PLAIN_TEXT: Language = defineLanguage({ fence: "text", endings: "" });

const indexBy = (wordsOf: (language: Language) => string | undefined): Map<string, Language> =>
  new Map(
    LANGUAGES.flatMap((language) =>
      wordsOf(language)?.match(/\S+/g)?.map((word) => [word, language] as const) ?? []
    ),
  );
const BY_ENDING = indexBy(({ endings }) => endings);
const BY_NAME = indexBy(({ names }) => names);
const BY_INTERPRETER = indexBy(({ interpreters }) => interpreters);
const BY_FENCE = indexBy(({ fence, endings, otherFences = "" }) =>
  fence === "text" ? "" : `${fence} ${endings} ${otherFences}`
);
const SHEBANG = new RegExp(`^#!.*\\b(${[...BY_INTERPRETER.keys()].join("|")})[\\d.]*\\b`);

/** A file's language, by its name or else by the `#!` line of `text`. */
export function languageOf(path: string, text?: string | null): Language {
  const name = posix.basename(path).toLowerCase();
  const interpreter = text?.slice(0, 200).match(SHEBANG)?.[1];
  return BY_NAME.get(name) ?? BY_ENDING.get(posix.extname(name).slice(1)) ??
    BY_INTERPRETER.get(interpreter ?? "") ?? PLAIN_TEXT;
}

export const languageOfFence = (word: string): Language | undefined => BY_FENCE.get(word.toLowerCase());

/** Whether a block fenced as `word` can be meant for a file in `language`. A shell block is mostly a command to run. */
export function fenceFits(word: string, language: Language): boolean {
  const fenced = languageOfFence(word);
  return !fenced || fenced.family === language.family || fenced.family === language.alsoFencedAs ||
    (language.family === "text" && fenced !== bash);
}

/** Whether `word` names the very language of a file, or its ending. */
export const isFenceOf = (word: string, path: string, text: string | null): boolean =>
  languageOfFence(word)?.family === languageOf(path, text).family || path.endsWith(`.${word}`);

export const fenceLanguage = (path: string): string => languageOf(path).fence;

/** Whether a path is named like a test, by the habits of the common test runners. */
export function isTestPath(path: string): boolean {
  return /(^|\/)(tests?|specs?|__tests__)\//.test(path) ||
    /^(tests?|conftest)[_.]|[_.-](tests?|spec)\.\w+$|[a-z\d](Tests?|Spec)\.\w+$/.test(posix.basename(path));
}
