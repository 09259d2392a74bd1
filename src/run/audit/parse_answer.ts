import { clip, stripAnsi } from "../../core/text.ts";
import type { AuditRecord, Severity } from "../record/record.ts";

export type Findings = Pick<AuditRecord, "accepted" | "issues" | "missingTests">;

const MAX_LINE_CHARS = 2000;

/** A line that starts with `+` is a quotation from the diff, and never a heading. */
const HEADING =
  /^(?!\+)[^\p{L}]*(?:final |overall )?(verdict|issues|missing[ _]tests)(?: found)?[\s*_`]*(?:\(\d+\))?(?:[:：=–—|-]|$)(.*)/iu;
const BULLET = /^(\s*)(?:#+ )?[*_`]*(?:\d+[.):]|[-*+•])[*_`]*\s+(.*)/;
const NOTHING =
  /^[^\p{L}]*(?:(?:none|n\/?a|nil|nothing)(?: (?:found|identified|noted|missing))?(?:[^\p{L}]*$|[*_]*(?:[.;]| [–—-]) )|no (?:[\w-]+ ){0,3}(?:issues?|tests?)(?: \w+){0,2}[^\p{L}]*$)/iu;

const MARKS = "[*_`]{0,4}";
const LEVEL = "(blocker|blocking|critical|major|high|medium|minor|low|nit)";
const SAYS_SEVERITY = `${MARKS}severity[*_\`\\s]*:[*_\`\\s]*([a-z]+(?: ?[|/] ?[a-z]+)*)${MARKS}`;
/** `[severity: major]` anywhere, or a bare level where it leads the entry. */
const TAG = new RegExp(
  [
    `${MARKS}[[(]${SAYS_SEVERITY}[\\])]${MARKS}(?=[\\s:]|$)`,
    `[[(]?${SAYS_SEVERITY}[\\])]?`,
    `^${MARKS}[[(]${MARKS}${LEVEL}${MARKS}[\\])]${MARKS}`,
    `^${MARKS}${LEVEL}${MARKS}(?::| [–—-])${MARKS}`,
  ].join("|"),
  "gi",
);

const hasWords = (text: string): boolean => /[\p{L}\p{N}]/u.test(text);
const unbulleted = (line: string): string => BULLET.exec(line)?.[2] ?? line;

/** The gravest tag in the text. A level that lex does not know counts as major. */
function severityIn(text: string): Severity | undefined {
  const levels = Array.from(text.matchAll(TAG), (match) => match.slice(1).find(Boolean)!.toLowerCase());
  if (levels.length === 0) return undefined;
  if (levels.some((level) => /^(blocker|blocking|critical)$/.test(level))) return "blocker";
  return levels.every((level) => /^(minor|low|nit)$/.test(level)) ? "minor" : "major";
}

function verdictIn(text: string): "accept" | "reject" | "unclear" {
  const said = text.toLowerCase().replace(/[^a-z]+/g, " ").trim();
  if (/^reject(ed)?\b/.test(said)) return "reject";
  const hedged = /\b(reject\w*|not|if|unless|once|after|provided)\b/.test(said) || /\?|~~/.test(text);
  return /^accept(ed)?\b/.test(said) && !hedged ? "accept" : "unclear";
}

/** A list's entries, each with the lines and deeper bullets that continue it. */
function entriesOf(lines: readonly string[]): string[] {
  const entries: string[] = [];
  let indent: number | undefined;
  for (const [index, line] of lines.entries()) {
    const margin = BULLET.exec(line)?.[1]?.length;
    if (!hasWords(line)) continue;
    if (margin !== undefined && margin <= (indent ??= margin)) entries.push(unbulleted(line));
    else if (entries.length === 0 || (indent === undefined && severityIn(line))) entries.push(line.trim());
    else if (/^\s/.test(line) || hasWords(lines[index - 1]!)) {
      entries[entries.length - 1] += ` ${line.trim()}`;
    } // Prose set apart after the list is a closing remark, unless it carries a tag.
    else if (severityIn(line)) entries.push(line);
  }
  return entries.filter((entry) => severityIn(entry) || !NOTHING.test(entry));
}

// An issue whose weight cannot be read must not slip through as a small one.
const issueFrom = (entry: string): Findings["issues"][number] => ({
  severity: severityIn(entry) ?? "major",
  text: clip(entry.replace(TAG, "").replace(/^[\s:–—-]+\s/, "").trim(), MAX_LINE_CHARS),
});

/** Reads an auditor's answer, whatever its Markdown or letter case. Null: it has no clear verdict. */
export function parseAnswer(answer: string): Findings | null {
  const sections: Record<"other" | "issues" | "missing", string[]> = { other: [], issues: [], missing: [] };
  const verdicts: ReturnType<typeof verdictIn>[] = [];
  let section = sections.other;
  let awaitingVerdict = false;
  for (const whole of stripAnsi(answer).split(/\r\n?|\n/)) {
    const line = clip(whole, MAX_LINE_CHARS).replace(/^> ?/, "");
    const [, heading, rest = line] = HEADING.exec(line) ?? [];
    if (heading) {
      awaitingVerdict = /^v/i.test(heading);
      section = awaitingVerdict ? sections.other : /^i/i.test(heading) ? sections.issues : sections.missing;
    }
    if (/^\s*(```|~~~)\w*\s*$/.test(line)) continue;
    if (awaitingVerdict && hasWords(rest)) {
      verdicts.push(verdictIn(rest));
      awaitingVerdict = false;
    }
    section.push(heading ? rest.replace(/^[*_`]*\s*/, "") : line);
  }
  const rejected = verdicts.includes("reject");
  if (!rejected && (verdicts.length === 0 || verdicts.includes("unclear"))) return null;
  const strays = [...sections.other, ...sections.missing].map(unbulleted)
    .filter((line) => (severityIn(line) ?? "minor") !== "minor");
  const issues = [...entriesOf(sections.issues), ...strays].map(issueFrom);
  return {
    accepted: !rejected && issues.every(({ severity }) => severity === "minor"),
    issues,
    missingTests: entriesOf(sections.missing).map((entry) => clip(entry, MAX_LINE_CHARS)),
  };
}
