/** One thing that a linter, a type checker or a compiler objects to. */
export interface ToolFinding extends Extent {
  /** As the tool printed it, until `locate` spells it from the root. */
  path: string;
  /** Lines and columns count from 1. */
  line: number;
  /** Empty where the tool names none. */
  rule: string;
  message: string;
  hint?: string;
  /** The name of its `Linter`. Empty for a tool that lex does not know. */
  tool: string;
  /** As a rule, it does not make the command fail. */
  isWarning?: boolean;
  /** The tool's own fixer may mend it. Some tools say only that it mends some of the findings. */
  fixable?: boolean;
  /** While it stands, the tool may keep others back: it is a syntax error, fails the build, or fills a capped list. */
  blocks?: boolean;
  /** It is about the layout of a whole file, which only the fixer can mend. */
  isLayout?: boolean;
  /** The definitions of the names that it involves help to mend it. */
  isAboutTypes?: boolean;
  /** Says that an expression may have no value: how the language writes that, and the expression if it is quoted. */
  absence?: { value: string; subject?: string };
  /** What to write, in place of the tool's own words. */
  advice?: string;
  /** A name that is used and not defined, and the import that the tool suggests for it. */
  missingName?: string;
  suggestedImport?: string;
}

export interface Extent {
  column?: number;
  /** The underlined text. Tools count columns in different units, so this is the surer guide. */
  marked?: string;
  endLine?: number;
  /** One past the last character. */
  endColumn?: number;
}

/** A finding, with the line of the output that gave its place. No two readers take the same line. */
export type Sighting = Omit<ToolFinding, "tool"> & { at: number };

/** What lex knows of a tool that reports findings. */
export interface Linter {
  name: string;
  /** It is tried on every output, so it must match only what this tool prints. */
  read(lines: readonly string[]): Sighting[];
  /** Says that the list was cut short. */
  capped?: RegExp;
  /** The flag with which its warnings fail the command too. */
  strict?: RegExp;
  /** By rule: what to write, where the tool's own words mislead a small model. */
  advice?: Record<string, string>;
  /** The command that makes the tool mend what it can. Undefined for words that do not start it, or if it cannot. */
  fixer?(words: readonly string[], unsafe: boolean): string[] | undefined;
  /** The fixer prints a patch, and writes no file. */
  printsPatch?: boolean;
  /** The paths that it checks, and what in their code makes it look away. */
  sources: RegExp;
  silences: RegExp;
  /** The name of a file that configures it. */
  settings?: RegExp;
}

export interface OutputEntry {
  at: number;
  groups: Record<string, string | undefined>;
  /** The lines that follow, up to the next entry or a line that `end` matches. */
  body: string[];
}

/** Each line that `head` matches, with its named groups. */
export function entriesAt(lines: readonly string[], head: RegExp, end?: RegExp): OutputEntry[] {
  const entries: OutputEntry[] = [];
  let current: OutputEntry | undefined;
  for (const [at, line] of lines.entries()) {
    const match = head.exec(line);
    if (match) entries.push(current = { at, groups: { ...match.groups }, body: [] });
    else if (end?.test(line)) current = undefined;
    else current?.body.push(line);
  }
  return entries;
}

/** What the groups `path`, `line`, `column`, `rule`, `message` and `level` say. */
export const sightingOf = ({ at, groups }: Pick<OutputEntry, "at" | "groups">): Sighting => ({
  at,
  path: groups.path!,
  line: Number(groups.line) || 1,
  column: Number(groups.column) || undefined,
  rule: groups.rule ?? "",
  message: groups.message?.trim() ?? "",
  isWarning: /^warn/i.test(groups.level ?? ""),
});

/** What the pattern's first group captures in each line, as one text. */
export const captured = (lines: readonly string[], pattern: RegExp): string | undefined =>
  lines.flatMap((line) => pattern.exec(line)?.[1] ?? []).join("\n") || undefined;

/** The words with `flags` after the program, or after one of its `subcommands`. Undefined if they start another. */
export function withFlags(
  words: readonly string[],
  program: string,
  subcommands: readonly string[],
  flags: readonly string[],
): string[] | undefined {
  const named = new RegExp(`(?:^|[\\\\/])${program}(?:\\.\\w+|@[^/]+)?$`);
  const start = words.findIndex((word) => named.test(word));
  const last = subcommands.length === 0
    ? start
    : words.findIndex((word, index) => index > start && subcommands.includes(word));
  return start < 0 || last < 0 ? undefined : words.toSpliced(last + 1, 0, ...flags);
}
