import type { Node } from "web-tree-sitter";
import type { Edit, Span } from "../text/spans.ts";
import { type Binding, lastWord, wholeImport, withLastEntry } from "./import_bindings.ts";
import type { Item, Parsed } from "./item.ts";
import type { StandardLibrary } from "./languages/libraries/library.ts";
import type { Origins } from "./origin.ts";
import type { Probing } from "./probes.ts";
import type { NodeTypes, Shape } from "./shape.ts";
import type { Tracer } from "./tracer.ts";
import type { TestSyntax } from "./testing.ts";

/** All that lex knows of a language. What a file in `languages/` leaves out is as in most languages with braces. */
export interface Language extends Reading, Layout, Semantics, Imports {
  /** The word that opens its fenced blocks. */
  fence: string;
  /** These four are lists of words. A name is a file's whole name, and an interpreter what a `#!` line names. */
  endings: string;
  names?: string;
  otherFences?: string;
  interpreters?: string;
  /** Languages of one family stand in for each other on a fence. */
  family: string;
  alsoFencedAs?: string;
  /** Its key in `assets/conventions.json`. */
  conventions: string;
  /** Its text may look like this part of a reply. */
  resembles?: "fences" | "calls" | "hunks" | "elision";
  /** For a format that is no code: its top-level keys. */
  keys?(text: string): string[];
  /** What is wrong with a new text, beyond what a grammar finds. It completes "The new file …". */
  flaw?(before: string, after: string): string | undefined;
  /** Sentences may stand at its margin. */
  holdsProse?: boolean;
  /** Whether a block holds more than the code that the grammar reads. */
  isMarkup?(block: string): boolean;
  /** It has functions and types, and is no markup or data. Data is edited as lines, unless a symbol is named. */
  isCode: boolean;
  /** The endings of the files that can run or hold tests, which a header cannot. */
  sourceEndings: string;
}

/** A place in a function's signature where a type may stand. It outlives the syntax tree. */
export interface TypeSlot {
  /** The parameter's, or empty for the result. */
  name: string;
  type?: string;
  /** Writes a type there. Without one, it does only what must come with a type, such as brackets. */
  fill(type?: string): Edit[];
}

interface Reading {
  /** A `.wasm` file in a package that `deno.json` imports. */
  grammar?: string;
  /** Hides what the grammar copes badly with, and keeps every offset. */
  ease?(text: string): string;
  nodes: NodeTypes;
  /** The types of node whose children count as their parent's. */
  lists?: string;
  /** What a node is, where its type does not tell. */
  classify?(node: Node): Shape | undefined;
  /** What a body holds, where no braces enclose it. */
  inside?(holder: Node, body: Node, text: string): Span | undefined;
  /** The types of the strings that may cover several lines, and what of one must never be indented afresh. */
  strings: string[];
  verbatim?(node: Node, text: string): Span | undefined;
  isDocstring?(statement: Node): boolean;
  /** Where the grammar lets wrong code pass, and the valid lines that it flags. */
  missedFaults?(root: Node, text: string): number[];
  beyondGrammar?: RegExp;
  /** Other ways to read a block of a reply, such as inside a class. `flush` moves code to the left margin. */
  readings?(lines: string[], flush: (text: string) => string): string[];
  /** Code in which a search pattern is read, in place of the `…`. The first that parses counts. */
  patternHosts?: string[];
}

interface Layout {
  block: "braces" | "indent" | "end";
  /** One level, for a file that shows none. */
  indent: string;
  /** The blank lines between top-level definitions. */
  gap: number;
  comment: string;
  /** What opens documentation, if no plain comment does. */
  docComment?: string;
  /** What must come before any code. */
  openingTag?: string;
  /** The line that names a file's package, which a reply may not change in passing. */
  packageClause?: RegExp;
  /** The first and last line of a new class; none where methods stand outside their type. */
  classLines(name: string): [head: string, tail: string] | undefined;
  /** Mends what an edit has left that would not compile. */
  tidy?(before: Parsed, after: Parsed): string;
}

interface Semantics {
  /** A `namespace` item is a scope for new code, a group of entries that share its keyword, or closed to new code. */
  namespaces: "scope" | "group" | "closed";
  /** What tells the parameters of two namesakes apart. With `overloads`, both functions may exist. */
  signature: "names" | "types" | "overloads";
  /** Functions inside functions are symbols too. */
  nestsFunctions?: boolean;
  /** A method calls another by its bare name. */
  implicitSelf?: boolean;
  /** A function gives back its last value without `return`. */
  implicitReturn?: boolean;
  definesBeforeUse?: boolean;
  /** Where a statement may stand, if a file cannot hold one or may even `return`. */
  statements?: "in_classes" | "anywhere";
  /** The function that stays last in a file, and the one that runs unasked when the file loads. */
  entryPoint?: string;
  initializer?: string;
  /** Whether a definition at the top of a reply, with this code and indentation, can only be a member of a class. */
  isMember?(found: { item: Item; code: string; indent: string; hasClass(): boolean }): boolean;
  /** Where types are optional: the places for them in a function, less those that its context fills. */
  typeSlots?(definition: Node): TypeSlot[];
  /** How the file `text` must write a type that names something defined further down. */
  forwardType?(type: string, text: string): string;
  /** Opens a decorator that tells twins apart. */
  guardSign?: RegExp;
  /** How its tests are read and written, where `lex cover` can write them. */
  tests?: TestSyntax;
  /** How a mutant spells a negation, a statement that does nothing, and, if any function may return it, no value. */
  mutation: { not: string; idle: string; nothing?: string };
  /** Opens a test, or the decorator of one. */
  testSign?: RegExp;
  /** The examples in documentation comments run as tests. */
  testsInComments?: boolean;
  /** Matches each place where a comment or a docstring states the result that a test run must give. */
  examples?: RegExp;
  /** Names the tests inside a source file that a change has altered, unless they hold one of the `symbols`. */
  alteredTests?(before: string, after: string, symbols: string[]): string | undefined;
  /** Code that ends the process with code 0. */
  cleanExit: RegExp;
  /**
   * What a broken function does first. A dynamic language meets a name that does not exist, which its linters
   * and type checkers reject too. A compiled one must still compile, or tests that never call it would fail.
   */
  failure?: string;
  /** Without one, lex can only break all changed files at once, and cannot tell which of them the tests reach. */
  tracer?: Tracer;
  /** Puts the failure into a body, where it cannot simply follow the opening brace. */
  breakBody?(body: NonNullable<Item["body"]>, failure: string, text: string): Edit | undefined;
  /** Without it, a fault is looked for with no coverage. */
  probing?: Probing;
}

interface Imports {
  bindings(statement: string): Binding[];
  /** `statement` with one more entry in its list, or undefined when it has no list to add to. */
  withEntry(statement: string, entry: string): string | undefined;
  /** Splits an import of several names into what precedes the names, the names, and what follows. */
  listedNames?: RegExp;
  /** An import that must precede the others. */
  firstImport?: RegExp;
  /** Where imports may stand inside a namespace: the side of its first line that a file's first import goes on. */
  importsBeside?: "above" | "below";
  library?: StandardLibrary;
  origins?: Origins;
  /** The files of one folder see each other's names with no import. */
  sharesFolder?: boolean;
  /** An import of the file `from`, as the file `to` must write it. Undefined where it cannot be told. */
  movedImport?(statement: string, from: string, to: string): string | undefined;
  /** Whether a piece of a string names things of the code, as a quoted type does. */
  quotesCode?(node: Node): boolean;
}

export const defineLanguage = (own: Pick<Language, "fence" | "endings"> & Partial<Language>): Language => ({
  family: own.fence,
  conventions: own.fence,
  isCode: !!own.grammar,
  sourceEndings: own.isCode ?? own.grammar ? own.endings : "",
  cleanExit: /\b_?[Ee]xit\(\s*(?:0|EXIT_SUCCESS)?\s*\)/,
  nodes: {},
  strings: ["string_literal", "raw_string_literal"],
  block: "braces",
  indent: "    ",
  gap: 1,
  comment: "//",
  classLines: (name) => [`class ${name} {`, "}"],
  namespaces: "scope",
  signature: "types",
  mutation: { not: "!", idle: "" },
  bindings(code) {
    return [wholeImport(code, /^(import|use) /.test(code) ? lastWord(code.replace(/\s*;$/, "")) : undefined)];
  },
  withEntry: withLastEntry,
  ...own,
});

export const vscodeGrammar = (name: string): string =>
  `@vscode/tree-sitter-wasm/wasm/tree-sitter-${name}.wasm`;
