import { isRecord, parseJson } from "../../core/json.ts";
import { defineLanguage } from "../language.ts";

function jsonKeys(text: string): string[] {
  const value = parseJson(text);
  return isRecord(value) ? Object.keys(value) : [];
}

const json = { fence: "json", resembles: "calls", keys: jsonKeys } as const;

/** The languages that have no grammar, and so are edited as lines. */
export default ([
  { fence: "kotlin", endings: "kt kts", isCode: true },
  { fence: "swift", endings: "swift", isCode: true },
  { fence: "powershell", endings: "ps1 psm1", otherFences: "pwsh", isCode: true, sourceEndings: "ps1" },
  { fence: "text", endings: "", sourceEndings: "scala bats ex exs lua pl t dart" },
  { fence: "markdown", endings: "md mdx markdown", resembles: "fences" },
  { ...json, endings: "json", isValid: (text) => parseJson(text) !== undefined },
  { ...json, endings: "jsonc json5" },
  {
    fence: "yaml",
    endings: "yaml yml",
    resembles: "elision",
    keys: (text) => text.match(/^\w+(?=:)/gm) ?? [],
  },
  { fence: "toml", endings: "toml", keys: (text) => text.match(/(?<=^\[?)\w+(?=\]| ?=)/gm) ?? [] },
  { fence: "html", endings: "html htm vue svelte", family: "xml" },
  { fence: "xml", endings: "xml svg csproj" },
  { fence: "css", endings: "css scss less" },
  { fence: "sql", endings: "sql" },
  { fence: "dockerfile", endings: "dockerfile" },
  { fence: "makefile", endings: "makefile mk", otherFences: "make" },
  { fence: "text", endings: "diff patch", resembles: "hunks" },
] satisfies Parameters<typeof defineLanguage>[0][]).map(defineLanguage);
