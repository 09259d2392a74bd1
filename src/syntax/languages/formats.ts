import { parse as parseLoosely, type ParseError } from "jsonc-parser";
import { isRecord, parseJson } from "../../core/json.ts";
import { indentOf } from "../../text/spans.ts";
import { defineLanguage } from "../language.ts";
import { unclosedTag } from "../markup.ts";

function jsonKeys(text: string): string[] {
  const value: unknown = parseLoosely(text);
  return isRecord(value) ? Object.keys(value) : [];
}

const isJson = (text: string): boolean => parseJson(text) !== undefined;

function isJsonWithComments(text: string): boolean {
  const errors: ParseError[] = [];
  parseLoosely(text, errors, { allowTrailingComma: true });
  return errors.length === 0;
}

/** A text must pass each test that the one before it passed, and a new one the last. */
const heldTo = (...tests: ((text: string) => boolean)[]) => (before: string, after: string) =>
  (before.trim() === "" ? tests.slice(-1) : tests.filter((test) => test(before))).every((test) => test(after))
    ? undefined
    : "is not valid JSON";

/** The Makefile with a tab before each line of a recipe. */
function withTabs(text: string): string {
  if (text.includes(".RECIPEPREFIX")) return text;
  let [inRule, inDefine] = [false, false];
  return text.split("\n").map((line, index, lines) => {
    inDefine = /^\s*define\b/.test(line) || (inDefine && !/^\s*endef\b/.test(line));
    const isAside = /^\s*($|#|(ifn?(eq|def)|else|endif)\b)/.test(line) || lines[index - 1]?.endsWith("\\");
    if (inDefine || isAside || line.startsWith("\t")) return line;
    if (inRule && indentOf(line) !== "") return `\t${line.trimStart()}`;
    inRule = /^[^=]*:(?![:=]*=)/.test(line);
    return line;
  }).join("\n");
}

const json = { fence: "json", resembles: "calls", keys: jsonKeys } as const;
const matches = (pattern: RegExp) => (text: string): string[] =>
  [...text.matchAll(pattern)].map(([, name]) => name!);

/** The languages that have no grammar, and so are edited as lines. */
export default ([
  { fence: "powershell", endings: "ps1 psm1", otherFences: "pwsh", isCode: true, sourceEndings: "ps1" },
  { fence: "text", endings: "", sourceEndings: "scala bats ex exs lua pl t dart" },
  { fence: "text", endings: "txt rst adoc tex", holdsProse: true },
  { fence: "markdown", endings: "md mdx markdown", resembles: "fences", holdsProse: true },
  { ...json, endings: "json", flaw: heldTo(isJson, isJsonWithComments) },
  { ...json, endings: "ipynb webmanifest geojson", flaw: heldTo(isJson) },
  { ...json, endings: "jsonc", flaw: heldTo(isJsonWithComments) },
  { ...json, endings: "json5" },
  {
    fence: "json",
    endings: "jsonl ndjson",
    resembles: "calls",
    flaw: heldTo((text) => text.split("\n").filter(Boolean).every(isJson)),
  },
  { fence: "html", endings: "html htm", family: "xml", holdsProse: true, flaw: unclosedTag },
  { fence: "xml", endings: "xml svg csproj plist xaml", flaw: unclosedTag },
  { fence: "scss", endings: "scss less", family: "css" },
  {
    fence: "sql",
    endings: "sql",
    keys: matches(
      /^create (?:\w+ ){0,3}?(?:table|view|index|function|trigger) (?:if not exists )?(?:\w+\.)?\W?(\w+)/gim,
    ),
  },
  { fence: "ini", endings: "ini cfg", keys: matches(/^\[(.+)\]/gm) },
  { fence: "dockerfile", endings: "dockerfile", names: "dockerfile containerfile" },
  {
    fence: "makefile",
    endings: "mk makefile",
    names: "makefile gnumakefile makefile.am makefile.in",
    otherFences: "make",
    keys: matches(/^(\w[\w-]*) ?:(?!:?=)/gm),
    tidy: (before, { text }) => withTabs(before.text) === before.text ? withTabs(text) : text,
    flaw: (before, after) =>
      withTabs(before) === before && withTabs(after) !== after
        ? "has spaces where a recipe needs a tab"
        : undefined,
  },
  { fence: "text", endings: "diff patch", resembles: "hunks", holdsProse: true },
] satisfies Parameters<typeof defineLanguage>[0][]).map(defineLanguage);
