import { codeOf } from "../../syntax/outline.ts";
import { applyEdits, type Edit, removal, slice, type Span, withoutSpace } from "../../text/spans.ts";
import { mentions } from "../../verify/tests/test_paths.ts";
import { claimsIn, type ValueClaim } from "./assertions.ts";
import { INNER_NEWLINE, type TestDraft, type TestFile } from "./test_file.ts";

const MAX_LITERAL_CHARS = 200;
const CLAIMS_PER_DRAFT = 1000;
const LONG_NUMBER = /\d\.\d{10,}/;
const NUMBER = /^-?[\d.]+(?:e[-+]?\d+)?$/;
const REPORT = /lex-value (\d+) (same|differs) (plain|opaque|lazy|raised) (.*?) lex-type (.*?) ?lex-end/g;
/** The part of a name which says that the code throws. */
const SAYS_THROWS = /[_ ]?(?:should[_ ]?)?(?:raises?|throws?).*$/i;

/** What an assertion saw, one time that it ran. */
interface Seen {
  isSame: boolean;
  kind: string;
  text: string;
  note: string;
}

/** An assertion that the code does not meet. */
export interface Miss {
  /** The expression, and the whole assertion as the model wrote it. */
  call: string;
  test: string;
  got: string;
}

export type Readings = Map<number, Seen[]>;

const numberOf = ({ id }: TestDraft, index: number): number => id * CLAIMS_PER_DRAFT + index;

/** The draft with each assertion reporting what it sees, and judging nothing. */
export function probed({ kit }: TestFile, draft: TestDraft): TestDraft {
  const edits = claimsIn(kit, draft.code).map((
    { statement, condition, actual, expected, raises },
    index,
  ) => ({
    ...condition ?? statement,
    text: kit.tests.probe.call(numberOf(draft, index), actual, raises ? undefined : expected),
  }));
  return { ...draft, code: applyEdits(draft.code, edits) };
}

/** The draft with each iterator read to its end, where the model expects a list of it. Else the draft itself. */
export function unrolled({ kit }: TestFile, draft: TestDraft, readings: Readings): TestDraft {
  const { listed } = kit.tests.probe;
  const edits = claimsIn(kit, draft.code).flatMap(({ statement, actual, written }, index) =>
    listed && written?.text.startsWith("[") && readings.get(numberOf(draft, index))?.[0]?.kind === "lazy"
      ? { ...statement, text: statement.text.replace(actual, () => listed(actual)) }
      : []
  );
  return edits.length > 0 ? { ...draft, code: applyEdits(draft.code, edits) } : draft;
}

export function readingsIn(output: string): Readings {
  const decoded = (text: string): string => text.replace(/%(?:2[35]|5C|0[AD])/g, decodeURIComponent);
  const readings: Readings = new Map();
  for (const [, number, same, kind, text, note] of output.matchAll(REPORT)) {
    const seen = { isSame: same === "same", kind: kind!, text: decoded(text!), note: note! };
    readings.set(Number(number), [...readings.get(Number(number)) ?? [], seen]);
  }
  return readings;
}

/** Whether a value shows the time or a place on this machine, which the test did not give it. */
function isLocal(literal: string, code: string, root: string): boolean {
  const now = Date.now();
  const isNow = (digits: string): boolean =>
    digits === `${new Date(now).getFullYear()}` ||
    [1e-3, 1, 1e3, 1e6].some((unit) => Math.abs(+digits / unit - now) < 864e5);
  const signs = [
    ...literal.match(/\d+/g)?.filter(isNow) ?? [],
    ...literal.match(/\/(?:tmp|home|root|Users|var\/folders)\b|[A-Z]:\\/g) ?? [],
  ];
  return literal.includes(root) || signs.some((sign) => !code.includes(sign));
}

export interface MendScene {
  file: TestFile;
  root: string;
  /** Calls on which the user and the code disagree. No test may pin those. */
  disputed: ReadonlySet<string>;
}

/** The real value as code, where it is plain and will be the same tomorrow. */
function literalOf(
  { file: { kit }, root }: MendScene,
  draft: TestDraft,
  seen: Seen,
): { code: string; needs?: string } | undefined {
  const { probe, unsteady } = kit.tests;
  if (seen.kind !== "plain" || unsteady.test(codeOf(kit.outline, kit.item))) return undefined;
  const literal = probe.literal ? probe.literal(seen.text, seen.note) : { code: seen.text };
  const isFit = literal && literal.code.length <= MAX_LITERAL_CHARS &&
    !isLocal(literal.code, draft.code, root) &&
    (NUMBER.test(literal.code) || !LONG_NUMBER.test(literal.code.replace(/(["']).*?\1/g, "")));
  return isFit ? literal : undefined;
}

function isMet({ raises, expected }: ValueClaim, { isSame, kind, text }: Seen): boolean {
  return raises
    ? kind === "raised" &&
      (!/^[A-Z][\w.]*$/.test(expected) || expected.split(".").at(-1) === text ||
        /^(?:Exception|Error)$/.test(expected))
    : isSame;
}

/** A miss that says nothing about the code: a rounding, an unread iterator, or a value that is true or false enough. */
function isNearMiss({ written, expected, raises }: ValueClaim, { kind, text }: Seen): boolean {
  if (kind === "lazy") return true;
  if (kind === "raised" || raises) return false;
  if (!written) {
    return /^(?:true|false)$/i.test(expected) && !/^(?:true|false)$/i.test(text) &&
      /^(?:none|null|undefined|0|""|''|\[\])$/i.test(text) === /^f/i.test(expected);
  }
  const guess = Number(/-?[\d.]+(?:e[-+]?\d+)?(?=\)?$)/.exec(written.text)?.[0]);
  return NUMBER.test(text) && Math.abs(guess - Number(text)) <= 1e-6 * Math.abs(guess);
}

const missOf = (claim: ValueClaim, { kind, text }: Seen, row?: string): Miss => ({
  call: withoutSpace(claim.call),
  test: (row ??
    (claim.raises
      ? `${claim.call} raises ${claim.expected}`.trim()
      : `${claim.call} == ${claim.written?.text ?? claim.expected}`))
    .replaceAll(INNER_NEWLINE, "\n").replace(/\s*\n\s*/g, " "),
  got: kind === "raised" ? `raises ${text}` : text,
});

/** The assertions of a draft that the code does not meet. */
export function missesOf({ kit }: TestFile, draft: TestDraft, readings: Readings): Miss[] {
  return claimsIn(kit, draft.code).flatMap((claim, index) => {
    const all = readings.get(numberOf(draft, index)) ?? [];
    const rows = claim.tables.find(({ length }) => length === all.length);
    return all.flatMap((seen, turn) =>
      isMet(claim, seen) || isNearMiss(claim, seen)
        ? []
        : [missOf(claim, seen, rows && slice(draft.code, rows[turn]!.row))]
    );
  });
}

/**
 * The draft with the real values in place of its wrong guesses. An assertion that cannot be mended is taken out, and
 * a draft that then checks nothing is undefined.
 */
export function mended(scene: MendScene, draft: TestDraft, readings: Readings): TestDraft | undefined {
  const { file, disputed } = scene;
  const { kit, style } = file;
  const { code } = draft;
  const result = { ...draft, imports: [...draft.imports] };
  const literal = (seen: Seen): string | undefined => {
    const found = literalOf(scene, draft, seen);
    if (found?.needs) result.imports.unshift(found.needs);
    return found?.code;
  };
  const withoutRow = ({ start, end }: Span): Edit => ({
    start,
    end: end + /^\s*,?\s*/.exec(code.slice(end))![0].length,
    text: "",
  });

  /** Undefined for an assertion that must go. */
  function mend(claim: ValueClaim, all: Seen[]): Edit[] | undefined {
    const { statement, margin, actual, written, unsay, condition } = claim;
    const anew = (form?: string): Edit[] | undefined =>
      form && !condition ? [{ ...statement, text: file.laidOut(form, margin) }] : undefined;
    if (disputed.has(withoutSpace(claim.call))) return undefined;
    const [seen] = all;
    const isDeliberate = (type: string): boolean => mentions(kit.outline.text, type);
    // What it says of the error's message may be wrong too.
    if (claim.raises && seen && isMet(claim, seen)) {
      const isBare = /^[\w.]+$/.test(claim.expected) && !statement.text.includes(`${claim.expected},`);
      return isBare && claim.expected.endsWith(seen.text) ? [] : anew(style.raises?.(actual, seen.text));
    }
    if (all.every((each) => isMet(claim, each))) return [];
    if (all.length > 1 || claim.tables.length > 0) {
      const rows = claim.tables.find(({ length }) => length === all.length);
      return rows?.flatMap(({ row, cell }, turn) => {
        const text = all[turn]!.isSame ? slice(code, cell) : literal(all[turn]!);
        return text === undefined || LONG_NUMBER.test(text) ? withoutRow(row) : { ...cell, text };
      });
    }
    if (seen!.kind === "raised") {
      return isDeliberate(seen!.text) ? anew(style.raises?.(actual, seen!.text)) : undefined;
    }
    const value = literal(seen!);
    // An assertion that relates two calls, or only asks a question about the result, is wrong as a whole.
    const isAboutValue = written
      ? !kit.item.path.some((name) => mentions(written.text, name))
      : claim.raises || /^[\w.]+$/.test(actual) ||
        new RegExp(
          `^[\\w. ]*\\b${RegExp.escape(kit.item.path[0]!)}\\b|\\.${
            RegExp.escape(kit.item.name)
          }\\([^()]*\\)$`,
        ).test(actual);
    if (value === undefined || !isAboutValue) return undefined;
    if (claim.raises) {
      result.name = draft.name.replace(SAYS_THROWS, "").replace(
        /^(?:test)?$/i,
        kit.tests.name(kit.item.path),
      );
    }
    if (LONG_NUMBER.test(value) && NUMBER.test(value) && style.close) return anew(style.close(actual, value));
    const isSimple = /^(?:true|false|none)$/i;
    if (
      !written ||
      (!condition && written.text === claim.expected && (isSimple.test(value) || isSimple.test(written.text)))
    ) {
      return anew(style.equal(actual, value));
    }
    return [{ ...written, text: value }, ...unsay ? [unsay] : []];
  }

  const claims = claimsIn(kit, code);
  const mends = claims.map((claim, index) => mend(claim, readings.get(numberOf(draft, index)) ?? []));
  if (claims.length > 0 && mends.every((edits) => !edits)) return undefined;
  const text = applyEdits(
    code,
    mends.flatMap((edits, index) => edits ?? removal(code, claims[index]!.statement)),
  );
  const { byContent } = kit.tests.probe;
  const deepened = claimsIn(kit, text).flatMap(({ statement, written, tables }) =>
    byContent && (/^(?:[[{]|new |Buffer\.)/.test(written?.text ?? "") || tables.length > 0)
      ? [{ ...statement, text: byContent(statement.text) }]
      : []
  );
  return { ...result, code: applyEdits(text, deepened) };
}
