import { clip } from "../core/text.ts";
import { editDefinitions, editWholeFile } from "./code/edit_code.ts";
import { editEntries } from "./code/edit_data.ts";
import { editLines, editText, linesOf, stopsShort, withinRanges } from "./lines/edit_text.ts";
import { isProse } from "./reply/elision.ts";
import { newFault } from "../syntax/faults.ts";
import { checkEdit } from "./check.ts";
import type { Intent } from "../packet/intent.ts";
import { applyHunks } from "./reply/hunks.ts";
import { addImports, importsIn, newBindings } from "./code/imports.ts";
import { definitionsOf, findSymbol, type Outline, type Parse, splitSymbol } from "../syntax/outline.ts";
import { restoreTests } from "../syntax/inline_tests.ts";
import type { ReplyPiece } from "./reply/read_reply.ts";
import { definedNames } from "./reply/paths.ts";
import type { Parsed } from "../syntax/item.ts";
import type { Language } from "../syntax/language.ts";
import { languageOf } from "../syntax/languages/registry.ts";
import { isPlainText, rangesOf, type Scope, scopeOf, type SourceFile } from "../syntax/scope.ts";
import { countNewlines, skipSpaceBack, wordsOf } from "../text/spans.ts";
import { allowedBy, Unusable } from "./reply/unusable.ts";

/** Applies the pieces of a reply to one file, in order, and checks what comes of them. */
export class FileEdit {
  readonly warnings: string[] = [];
  readonly #original: string;
  readonly #scope: Scope;
  readonly #language: Language;
  readonly #unanswered: Set<string>;
  #text: string;
  /** The answer is in: from here on, a block without a name is an example of its use. */
  #isSettled = false;

  constructor(readonly file: SourceFile, readonly intent: Intent, readonly parse: Parse | undefined) {
    this.#text = this.#original = file.text ?? "";
    const scope = scopeOf(file.targets);
    const isWhole = this.#original.trim() === "" || isPlainText(scope, parse?.(this.#original));
    this.#scope = isWhole ? scopeOf([]) : scope;
    this.#language = languageOf(file.path, file.text);
    this.#unanswered = new Set(this.#scope.symbols);
  }

  /** The new text. A piece that cannot be used is fatal if the reply meant it, or if no other piece helps. */
  apply(pieces: readonly ReplyPiece[]): string {
    let problem: { error: Unusable; isFatal: boolean } | undefined;
    for (const piece of this.#joined(pieces)) {
      if (this.#isSettled && !piece.deliberate) continue;
      try {
        const text = this.#checked(this.#applyPiece(piece), !!piece.hunks);
        if (text !== this.#text && !piece.hunks && (piece.deliberate || !problem?.isFatal)) {
          problem = undefined;
        }
        this.#text = text;
      } catch (error) {
        if (!(error instanceof Unusable)) throw error;
        const isFatal = piece.deliberate && (!!piece.hunks || this.#text === this.#original);
        if (!problem || (isFatal && !problem.isFatal)) problem = { error, isFatal };
        this.#isSettled &&= this.#text !== this.#original;
      }
    }
    if (problem && (problem.isFatal || this.#text === this.#original)) throw problem.error;
    if (this.#text !== this.#original && this.#scope.ranges.length === 0) {
      for (const symbol of this.#unanswered) {
        this.warnings.push(`The reply left ${this.file.path}#${symbol} as it was`);
      }
    }
    this.#warnOfOmitted(pieces);
    return this.#text;
  }

  /** A reply that shows the file without a definition that the goal names may be a removal, which only a key allows. */
  #warnOfOmitted(pieces: readonly ReplyPiece[]): void {
    const reply = pieces.map(({ code }) => code).join("\n");
    const showsFile = this.#text === this.#original ||
      countNewlines(reply) > countNewlines(this.#original) / 2;
    if (!this.parse || !this.#language.isCode || !showsFile || pieces.some(({ hunks }) => hunks)) return;
    const omitted = this.intent.words.difference(wordsOf(reply));
    const kept = definitionsOf(this.parse(this.#text).items).find(({ name }) => omitted.has(name))?.name;
    if (kept && this.#scope.whole) {
      this.warnings.push(
        `The reply leaves out ${kept}, which was kept. ${allowedBy(`remove: ${this.file.path}#${kept}`)}`,
      );
    }
  }

  /** Hunks are judged together, since one alone may leave the file broken. Imports and helpers wait for their user. */
  #joined(pieces: readonly ReplyPiece[]): ReplyPiece[] {
    const joined: ReplyPiece[] = [];
    for (const piece of pieces) {
      const last = joined.at(-1);
      if (last?.hunks && piece.hunks) {
        joined[joined.length - 1] = { ...last, hunks: [...last.hunks, ...piece.hunks] };
      } else joined.push(piece);
    }
    const names = new Set(this.#scope.symbols.flatMap((symbol) => splitSymbol(symbol).slice(-1)));
    if (!this.parse || names.size === 0) return joined;
    const isSupport = ({ code, hunks }: ReplyPiece): boolean => {
      const outline = this.parse!(code);
      return !hunks && outline.faults.length === 0 && outline.items.length > 0 &&
        wordsOf(code).isDisjointFrom(names) &&
        outline.items.every(({ kind }) => kind !== "statement");
    };
    const [support, main] = [joined.filter(isSupport), joined.filter((piece) => !isSupport(piece))];
    if (main.length === 0) return joined;
    // A line that the reply quotes on the way to its answer could pass for the target's body.
    const answer = main.findIndex(({ code }) => definedNames(code).some((name) => names.has(name)));
    return main.filter(({ deliberate }, index) => deliberate || index >= answer).map((piece) =>
      piece.hunks ? piece : { ...piece, code: [...support, piece].map(({ code }) => code).join("\n\n") }
    );
  }

  #applyPiece(piece: ReplyPiece): string {
    const { parse } = this;
    const { path } = this.file;
    const { whole, symbols, ranges } = this.#scope;
    const edit = parse && { parse, path, file: parse(this.#text), intent: this.intent };
    let { code } = piece;
    const isText = !edit || (whole && (!this.#language.isCode || !!this.#language.isMarkup?.(code)));
    this.#refuseIfCut(piece, isText || !this.#language.isCode);
    if (piece.hunks) {
      const lines = rangesOf(this.#scope, edit?.file);
      code = applyHunks(this.#text, piece.hunks, lines);
      if (whole) return code;
      if (ranges.length > 0) return this.#withImports(withinRanges(this.#text, code, lines), code);
    } else if (
      !piece.block && !piece.deliberate && isText &&
      code.trimStart().split("\n", 1)[0] !== this.#text.split("\n", 1)[0]
    ) {
      throw new Unusable(`Put the content of ${path} in a fenced block.`);
    }
    if (whole && isText) {
      const text = (edit && !this.#language.isCode ? editEntries(edit, code) : undefined) ??
        editText(path, this.#original, code, this.intent);
      this.#isSettled = text.trimEnd() !== this.#original.trimEnd();
      return text;
    }
    if (whole) {
      const { text, isWhole } = editWholeFile(edit!, code);
      this.#isSettled = isWhole && text.trimEnd() !== this.#original.trimEnd() &&
        parse!(text).items.some(({ kind }) => kind !== "import");
      return text;
    }
    if (ranges.length > 0) return this.#applyToLines(code, edit?.file);
    const { text, answered, ignored } = editDefinitions(edit!, code, symbols);
    if (ignored.length > 0) {
      const names = clip(ignored.join(", "), 80);
      this.warnings.push(`Ignored the reply's change to ${names} in ${path}, which \`files\` does not list`);
    }
    if (text !== this.#text) answered.forEach((symbol) => this.#unanswered.delete(symbol));
    this.#isSettled = this.#unanswered.size === 0;
    return text;
  }

  #refuseIfCut({ block, code, hunks }: ReplyPiece, isText: boolean): void {
    if (!block?.isCut || (hunks && /(REPLACE|End Patch)\s*$/.test(code))) return;
    const lines = linesOf(this.#original.trimEnd()).slice(0, this.#scope.ranges.at(-1)?.[1]);
    if (
      stopsShort(
        code.replace(hunks ? /^[ +]/gm : /^$/, ""),
        this.#original,
        isText ? lines.at(-1) : undefined,
      )
    ) {
      throw new Unusable(
        `The block for ${this.file.path} stops before its end. Send all of it, and close it.`,
      );
    }
  }

  #applyToLines(code: string, current: Outline | undefined): string {
    const { path } = this.file;
    const ranges = rangesOf(this.#scope, this.parse?.(this.#original));
    if (current?.language.isCode && isProse(code)) throw new Unusable(`The block for ${path} holds no code.`);
    const [first, last] = ranges[0]!;
    const mayGo = this.intent.removesLines(first, last) ||
      this.intent.takesOut(
        `it them this these line lines ${linesOf(this.#original).slice(first - 1, last)}`,
      );
    if (code.trim() === "" && !mayGo) {
      throw new Unusable(`The block for ${path} holds no code.`, `remove: ${path}:${first}-${last}`);
    }
    if (ranges.length > 1) {
      if (countNewlines(code) < countNewlines(this.#original) / 2) {
        throw new Unusable(
          `Several parts of ${path} may change, so send a SEARCH and REPLACE block for each change.`,
        );
      }
      return withinRanges(this.#original, code, ranges);
    }
    // New imports that open the block belong at the top, unless the range is there.
    const imports = this.parse ? importsIn(this.parse(code).items) : [];
    const lastImport = importsIn(current?.items ?? []).at(-1)?.end ?? 0;
    const isBelow = first > countNewlines(this.#original.slice(0, lastImport)) + 2;
    const opening = isBelow
      ? imports.filter((item, index) =>
        code.slice(imports[index - 1]?.end ?? 0, item.start).trim() === "" && code[item.start - 1] !== " "
      )
      : [];
    const split =
      opening[0] && opening[0] === imports[0] && countNewlines(code) < countNewlines(this.#original) / 2
        ? opening.at(-1)!.end
        : 0;
    const edited = editLines(this.#original, [first, last], code.slice(split), this.parse);
    const text = this.#withImports(edited, code.slice(0, split));
    this.#isSettled = text.trimEnd() !== this.#original.trimEnd();
    return text;
  }

  #withImports(text: string, source: string): string {
    if (!this.parse || source === "") return text;
    return addImports(this.parse(text), newBindings(this.parse(this.#original), this.parse(source)));
  }

  /** Hunks quote the lines that they take out, so those are not lost by oversight. */
  #checked(edited: string, isQuoted: boolean): string {
    const text = this.#withOwnEnding(edited);
    if (text === this.#text) return text;
    const asLines = (text: string): Parsed => ({ text, items: [] });
    const repaired = this.parse
      ? this.#withOwnEnding(this.#repaired(text, this.parse))
      : this.#language.tidy?.(asLines(this.#original), asLines(text)) ?? text;
    const intent = { ...this.intent, shortens: isQuoted || this.intent.shortens };
    const problem = checkEdit(this.file, repaired, intent, this.parse);
    if (problem) throw problem;
    return repaired;
  }

  #repaired(edited: string, parse: Parse): string {
    const { path } = this.file;
    const before = parse(this.#original);
    if (newFault(before, parse(edited))) return edited;
    const targets = this.#scope.symbols.flatMap((symbol) => findSymbol(before, symbol));
    const restored = restoreTests(parse, before, edited, path, targets);
    if (restored !== edited) this.warnings.push(`The tests inside ${path} were kept as they were`);
    const { tidy, packageClause } = before.language;
    const text = tidy?.(before, parse(restored)) ?? restored;
    if (!packageClause) return text;
    // Small models write `package main` whatever the file's package is.
    const isAsked = (clause: string): boolean => wordsOf(clause).isSubsetOf(this.intent.words);
    return text.replace(
      packageClause,
      (clause) => isAsked(clause) ? clause : packageClause.exec(this.#original)?.[0] ?? clause,
    );
  }

  /** `text`, ending in the line breaks that the file ended in. */
  #withOwnEnding(text: string): string {
    const endingOf = (whole: string): string =>
      /\n[^]*/.exec(whole.slice(skipSpaceBack(whole, whole.length)))?.[0] ?? "";
    const body = text.slice(0, text.length - endingOf(text).length);
    if (this.#original.trim() === "" || this.intent.endsInNewline) return `${body}\n`;
    return body.trim() === this.#original.trim() ? this.#original : body + endingOf(this.#original);
  }
}
