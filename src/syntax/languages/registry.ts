import { posix } from "node:path";

export const GRAMMARS = [
  "python",
  "javascript",
  "typescript",
  "tsx",
  "go",
  "rust",
  "java",
  "c",
  "cpp",
  "c-sharp",
  "ruby",
  "php",
  "bash",
];

export interface Language {
  /** The word that opens its fenced blocks. */
  fence: string;
  /** Languages of one family stand in for each other on a fence, and share their editing rules. */
  family: string;
  grammar?: string;
}

type Row = [fence: string, family: string, grammar: string, endings: string, otherFences?: string];

const ROWS: Row[] = [
  ["python", "python", "python", "py pyi pyw", "python3 py3"],
  ["javascript", "js", "javascript", "js mjs cjs jsx", "node"],
  ["typescript", "js", "typescript", "ts mts cts"],
  ["tsx", "js", "tsx", "tsx"],
  ["go", "go", "go", "go", "golang"],
  ["rust", "rust", "rust", "rs"],
  ["java", "java", "java", "java"],
  ["c", "c", "c", "c"],
  ["cpp", "c", "cpp", "cpp cc cxx h hpp hh hxx ipp", "c++"],
  ["csharp", "csharp", "c-sharp", "cs", "c#"],
  ["ruby", "ruby", "ruby", "rb rake gemspec rakefile gemfile"],
  ["php", "php", "php", "php"],
  ["bash", "bash", "bash", "sh bash", "shell zsh"],
  ["kotlin", "kotlin", "", "kt kts"],
  ["swift", "swift", "", "swift"],
  ["powershell", "powershell", "", "ps1 psm1", "pwsh"],
  ["markdown", "markdown", "", "md mdx markdown"],
  ["json", "json", "", "json jsonc json5"],
  ["yaml", "yaml", "", "yaml yml"],
  ["toml", "toml", "", "toml"],
  ["html", "markup", "", "html htm vue svelte"],
  ["xml", "markup", "", "xml svg csproj"],
  ["css", "css", "", "css scss less"],
  ["sql", "sql", "", "sql"],
  ["dockerfile", "dockerfile", "", "dockerfile"],
  ["makefile", "makefile", "", "makefile mk", "make"],
];

const PLAIN: Language = { fence: "text", family: "text" };
const BY_ENDING = new Map<string, Language>();
const BY_FENCE = new Map<string, Language>();
for (const [fence, family, grammar, endings, otherFences = fence] of ROWS) {
  const language = { fence, family, grammar: grammar || undefined };
  for (const ending of endings.split(" ")) BY_ENDING.set(ending, language);
  for (const word of `${fence} ${endings} ${otherFences}`.split(" ")) BY_FENCE.set(word, language);
}

/** A file's language, by its name or else by the `#!` line of `text`. */
export function languageOf(path: string, text?: string | null): Language {
  const ending = posix.basename(path).toLowerCase().split(".").at(-1)!;
  const interpreter = text?.slice(0, 200).match(/^#!.*\b(python|node|ruby|php|bash|sh)[\d.]*\b/)?.[1];
  return BY_ENDING.get(ending) ?? BY_FENCE.get(interpreter ?? "") ?? PLAIN;
}

export const languageOfFence = (word: string): Language | undefined => BY_FENCE.get(word.toLowerCase());

export const fenceLanguage = (path: string): string => languageOf(path).fence;

/** Whether a path is named like a test, by the habits of the common test runners. */
export function isTestPath(path: string): boolean {
  return /(^|\/)(tests?|specs?|__tests__)\//.test(path) ||
    /^(tests?|conftest)[_.]|[_.-](tests?|spec)\.\w+$|[a-z\d](Tests?|Spec)\.\w+$/.test(posix.basename(path));
}
