import { invalid } from "../core/errors.ts";
import { nearest } from "../core/nearest.ts";
import { type Packet, packetWith, type PastedFile, pathsOf, type Target } from "./packet.ts";
import { joinPieces, type MarkdownPiece, type Section, splitSections } from "./sections.ts";
import { parseTarget } from "./target.ts";

const GOAL = "Goal";
const FILES = "Files you may change";
const CODE = "Existing code";
const TESTS = "Tests that must pass";
const REMOVE = "Code you may remove";
const REWRITE = "Files you may rewrite";
/** The model gets every other section as a note. */
const READ = [GOAL, FILES, CODE, TESTS, REMOVE, REWRITE];
const KNOWN = [...READ, "Conventions", "Do NOT", "Previous attempt failed"];

const BULLET = /^\s*(?:[-*+•–—]|\d+[.)])\s+(?:\[[ x]\]\s+)?(\S.*)$/s;
const COMMAND = /^\s*(?:[-*+]\s+)?[*_]*(?:test |run )?commands?[*_]*\s*:[*_]*\s*(.*)$/i;

/** A heading without its decoration and its note in brackets. */
const plain = (heading: string): string =>
  heading.replace(/[*_`]/g, "").replace(/\s+/g, " ").replace(/ ?[([].*$|[ :#]+$/, "").trim();

const knownName = (heading: string): string | undefined =>
  KNOWN.find((name) => name.toLowerCase() === plain(heading).toLowerCase());

const titleOf = (heading: string): string | undefined => /^\**task\s*:\**\s*(.*)$/i.exec(heading)?.[1];

/** Splits `path — note`, `path: note`, `path (note)` and their kin. */
function splitNote(text: string): [path: string, note: string] {
  const [, path, note] = /^\**`([^`]+)`\**(.*)$/.exec(text) ?? /^\*\*(.+?):?\*\*(.*)$/.exec(text) ??
    /^(.+?)((?:\s*[—–]|\s+--?\s|:\s|:$|\s\().*)?$/s.exec(text)!;
  return [path!.trim(), (note ?? "").replace(/^[\s:—–-]+/, "").trim()];
}

function targetsIn({ pieces }: Section, source: string): Target[] {
  const lines = pieces.filter((piece) => piece.kind === "line");
  const indentOf = ({ text }: MarkdownPiece): number => text.search(/\S/);
  const bullets = lines.filter(({ text }) => BULLET.test(text));
  // Nested bullets are remarks. Without any bullets, a line that starts with a path is one.
  const entries = bullets.length > 0
    ? bullets.filter((bullet) => indentOf(bullet) <= indentOf(bullets[0]!))
    : lines.filter(({ text }) => /^\s*`?[^\s`]+\.\w/.test(text));
  return entries.flatMap(({ text, line }) => {
    const entry = (BULLET.exec(text)?.[1] ?? text).trim();
    if (/^you may not\b/i.test(entry.replaceAll("*", ""))) return [];
    const [path, note] = splitNote(entry);
    return [{ ...parseTarget(path, `${source}:${line}`), ...note ? { note } : {} }];
  });
}

/** Each `### path` with the fence below it. */
function pastedIn(pieces: readonly MarkdownPiece[]): PastedFile[] {
  const files: PastedFile[] = [];
  let path: string | undefined;
  for (const piece of pieces) {
    if (piece.kind === "line") {
      const heading = /^ {0,3}#{3,6}\s*(\S.*)$/.exec(piece.text.trimEnd())?.[1];
      if (heading) path = splitNote(heading)[0];
    } else if (path !== undefined) {
      files.push({ path, text: piece.code });
      path = undefined;
    }
  }
  return files;
}

/** The command stands after `Command:`, or else in the bullets or the fence below that line. */
function commandsIn(pieces: readonly MarkdownPiece[]): string[] {
  const unquoted = (text: string): string => (/^(`+)(.+?)\1(?!`)/.exec(text.trim())?.[2] ?? text).trim();
  return pieces.flatMap((piece, index) => {
    const written = piece.kind === "line" ? COMMAND.exec(piece.text)?.[1] : undefined;
    if (written === undefined) return [];
    if (written.trim()) return [unquoted(written)];
    const below = pieces.slice(index + 1, index + 50).filter(({ text }) => text.trim());
    if (below[0]?.kind === "fence") {
      return [below[0].code.trim().replace(/^\$ /, "").replace(/(?<!\\)\n+/g, " && ")];
    }
    const end = below.findIndex(({ kind, text }) =>
      kind === "fence" || !(BULLET.test(text) || /^\s*`/.test(text))
    );
    return below.slice(0, end < 0 ? undefined : end).map(({ text }) =>
      unquoted(BULLET.exec(text)?.[1] ?? text)
    );
  }).filter(Boolean);
}

/** The Markdown packets of local-executor 0.1. */
export function parseLongForm(text: string, source: string): Packet {
  const sections = splitSections(
    text,
    source,
    (heading, level) => level <= 2 || knownName(heading) !== undefined,
  );
  const named = (name: string): Section[] => sections.filter(({ heading }) => knownName(heading) === name);
  const piecesOf = (name: string): MarkdownPiece[] => named(name).flatMap(({ pieces }) => pieces);
  const others = sections.filter(({ heading }) => !READ.includes(knownName(heading) ?? ""));
  const misspelt = (name: string): Section | undefined =>
    others.find(({ heading }) =>
      heading && !knownName(heading) && !titleOf(heading) && nearest(plain(heading), KNOWN) === name
    );
  const missing = (name: string, what: string): Error => {
    const suspect = misspelt(name);
    return suspect
      ? invalid(
        `${source}:${suspect.line}: unknown section "${plain(suspect.heading)}"`,
        `Did you mean "## ${name}"?`,
      )
      : invalid(`${source}: ${what}`, `Add that under "## ${name}", or start from \`lex packet new\`.`);
  };

  const title = sections.map(({ heading }) => titleOf(heading)).find(Boolean);
  if (title === undefined && !sections.some(({ heading }) => knownName(heading))) {
    throw invalid(
      `${source} is not a packet: it has neither front matter nor a "## ${FILES}" section`,
      "Start from `lex packet new`.",
    );
  }
  const targetsOf = (name: string): Target[] => named(name).flatMap((section) => targetsIn(section, source));
  const [files, remove, rewrite] = [targetsOf(FILES), targetsOf(REMOVE), pathsOf(targetsOf(REWRITE))];
  if (files.length === 0) throw missing(FILES, "no files are listed");
  const goal = joinPieces(piecesOf(GOAL));
  if (goal === "") throw missing(GOAL, "there is no goal");

  // Passing over a misspelt section, or a missing command, would silently turn the tests off.
  const test = commandsIn(piecesOf(TESTS));
  const pastedTests = pastedIn(piecesOf(TESTS));
  const stray = others.find(({ heading, pieces }) => !knownName(heading) && commandsIn(pieces).length > 0);
  if (test.length === 0 && stray) {
    throw invalid(
      `${source}:${stray.line}: a test command stands under "${plain(stray.heading)}"`,
      `Did you mean "## ${TESTS}"?`,
    );
  }
  if (test.length === 0 && pastedTests.length > 0) {
    throw invalid(
      `${source}:${named(TESTS)[0]!.line}: the tests have no command`,
      "Add a line such as: Command: `pytest`",
    );
  }

  const notes = others.flatMap(({ heading, pieces }) => {
    const label = heading === "" || titleOf(heading) !== undefined
      ? ""
      : `${knownName(heading) ?? plain(heading)}:\n`;
    return joinPieces(pieces) ? [label + joinPieces(pieces)] : [];
  });
  return packetWith({
    goal: title ? `${title}\n${goal}` : goal,
    notes: notes.join("\n\n") || undefined,
    files,
    ...remove.length > 0 && { remove },
    ...rewrite.length > 0 && { rewrite },
    pastedCode: pastedIn(piecesOf(CODE)),
    pastedTests,
  }, { test });
}
