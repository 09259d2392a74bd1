import { clip, stripAnsi } from "../../core/text.ts";
import type { AuditRecord, Severity } from "../record.ts";

export type Findings = Pick<AuditRecord, "accepted" | "issues" | "missingTests">;

const MAX_ENTRY_CHARS = 2000;

const HEADING =
  /^(?:\d+[.)] )?[^\p{L}\p{N}]*(?:final |overall )?(verdict|issues|missing[ _]tests)(?: found)?[\s*_`]*(?:\(\d+\))?(?:[:：=–—|-]|$)(.*)/iu;
const BULLET = /^(\s*)[>*_`#\s]*?(?:\d+[.):]|[-*+•])[*_`]*\s+(.*)/;
const NOTHING =
  /^(?:none|n\/?a|nil|nothing|no (?:\w+ )?(?:issues?|tests?))(?: (?:found|identified|noted|missing))?$|^$/;
const LEVELS = "blocker|blocking|critical|major|high|medium|minor|low|nit";
/** `[severity: major]` anywhere, or the bare word where it can only be a tag: in brackets, or leading the entry. */
const TAG = new RegExp(
  `[[(]?[*_\`]*severity[*_\`\\s]*[:=][*_\`\\s]*([a-z]+(?:\\s*[|/]\\s*[a-z]+)*)[*_\`]*[\\])]?` +
    `|[[(][*_\`]*(${LEVELS})[*_\`]*[\\])]|^[*_\`]*(${LEVELS})[*_\`]*(?::| [–—-])`,
  "gi",
);

const words = (text: string): string => text.toLowerCase().replace(/[^a-z/]+/g, " ").trim();

/** The gravest tag in the text. A level that lex does not know counts as major. */
function severityIn(text: string): Severity | undefined {
  const levels = Array.from(text.matchAll(TAG), (match) => (match[1] ?? match[2] ?? match[3]!).toLowerCase());
  if (levels.length === 0) return undefined;
  if (levels.some((level) => /^(blocker|blocking|critical)$/.test(level))) return "blocker";
  return levels.every((level) => /^(minor|low|nit)$/.test(level)) ? "minor" : "major";
}

function verdictIn(text: string): "accept" | "reject" | "unclear" {
  const said = words(text);
  if (/^reject(ed)?\b/.test(said)) return "reject";
  const hedged = /\b(reject\w*|not|if|unless|once|after|provided|only)\b/.test(said) || text.includes("?");
  return /^accept(ed)?\b/.test(said) && !hedged ? "accept" : "unclear";
}

/** A list's entries, each with the lines and deeper bullets that continue it. */
function entriesOf(lines: readonly string[]): string[] {
  const entries: string[] = [];
  let indent: number | undefined;
  let afterGap = false;
  for (const line of lines) {
    const [, margin, text] = BULLET.exec(line) ?? [];
    if (margin !== undefined && margin.length <= (indent ??= margin.length)) entries.push(text!);
    else if (words(line) === "" && !/[\p{L}\p{N}]/u.test(line)) afterGap = true;
    else if (entries.length === 0) entries.push(line.trim());
    // Prose set apart after the list is a closing remark, unless it carries a tag.
    else if (afterGap && !/^\s/.test(line)) entries.push(...severityIn(line) ? [line] : []);
    else entries[entries.length - 1] += ` ${line.trim()}`;
    if (/[\p{L}\p{N}]/u.test(line)) afterGap = false;
  }
  return entries.filter((entry) =>
    /[^\x20-\x7e—–]/.test(entry) && words(entry) === "" || !NOTHING.test(words(entry))
  );
}

function issueFrom(entry: string): Findings["issues"][number] {
  const text = entry.replace(TAG, "").replace(/^[\s*_:–—-]+(?=\s)|^``/, "").trim();
  // An issue whose weight cannot be read must not slip through as a small one.
  return { severity: severityIn(entry) ?? "major", text: clip(text, MAX_ENTRY_CHARS) };
}

/** Reads an auditor's answer, whatever its Markdown or letter case. Null: it has no clear verdict. */
export function parseAnswer(answer: string): Findings | null {
  const sections: Record<"other" | "issues" | "missing", string[]> = { other: [], issues: [], missing: [] };
  const verdicts: ReturnType<typeof verdictIn>[] = [];
  let section = sections.other;
  let awaitingVerdict = false;
  for (const line of stripAnsi(answer).split(/\r\n?|\n/).map((line) => clip(line, MAX_ENTRY_CHARS * 2))) {
    const [, heading, rest = line] = HEADING.exec(line) ?? [];
    const name = heading?.toLowerCase();
    if (name) {
      awaitingVerdict = name === "verdict";
      section = awaitingVerdict ? sections.other : name === "issues" ? sections.issues : sections.missing;
    }
    if (awaitingVerdict && words(rest) !== "") {
      verdicts.push(verdictIn(rest));
      awaitingVerdict = false;
    }
    if (!/^\s*(```|~~~)/.test(line)) {
      section.push(name ? rest.replace(/^[*_`]*\s*/, "") : line.replace(/^> ?/, ""));
    }
  }
  const grave = (line: string): boolean =>
    (severityIn(BULLET.exec(line)?.[2] ?? line) ?? "minor") !== "minor";
  const strays = [...sections.other, ...sections.missing].filter(grave).map((line) =>
    BULLET.exec(line)?.[2] ?? line
  );
  const issues = [...entriesOf(sections.issues), ...strays].map(issueFrom);
  const rejected = verdicts.includes("reject");
  if (!rejected && (verdicts.length === 0 || verdicts.includes("unclear"))) return null;
  return {
    accepted: !rejected && issues.every(({ severity }) => severity === "minor"),
    issues,
    missingTests: entriesOf(sections.missing).map((entry) => clip(entry, MAX_ENTRY_CHARS)),
  };
}
