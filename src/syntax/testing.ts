import type { Node } from "web-tree-sitter";
import type { Edit } from "../text/spans.ts";

/** A test, apart from the way that any framework spells it. */
export interface TestParts {
  name: string;
  /** Decorators, attributes, or the `.each(…)` of a table. */
  marks: string[];
  /** Without `self`. */
  parameters: string[];
  isAsync: boolean;
  /** Its statements, at the left margin. */
  body: string;
}

export interface FoundTest extends Omit<TestParts, "body" | "marks"> {
  marks: Node[];
  statements: Node[];
  /** The function that declares it, such as `it`. */
  opener?: string;
}

/** A node, or a run of tokens that the grammar does not group. */
export type Piece = Pick<Node, "text" | "startIndex" | "endIndex">;

/** A statement which says that an expression has a value, or throws. */
export interface Assertion {
  statement: Node;
  actual: Piece;
  /** Text where the assertion only implies it, as `assertIsNone` does. With `raises`, the type of the error. */
  expected: Piece | string;
  raises?: boolean;
  /** The condition of an assertion that is an `if`. */
  condition?: Node;
  /** Takes out a message that may quote the expected value. */
  unsay?: Edit;
}

/** The files between which an import is written. Paths start at the root. */
export interface ImportScene {
  source: string;
  into: string;
  cwd: string;
  /** The text of a test that the project has. */
  sample: string;
  /** Undefined for a missing file. */
  read(path: string): Promise<string | undefined>;
}

/** Stands for the imported name in what `imports` gives. */
export const IMPORTED_NAME = "lexName";

/** How a language's tests are read and written, whichever runner runs them. */
export interface TestSyntax {
  test(node: Node): FoundTest | undefined;
  /** If the node groups tests: what holds them. */
  suite(node: Node): Node | null | undefined;
  assertion(node: Node): Assertion | undefined;
  /** A test's name from plain words. */
  name(words: string[]): string;
  /** The lines above a test's statements, and those below. */
  testLines(test: Omit<TestParts, "body">, place: { opener: string; inSuite: boolean }): [string, string];
  /** The same for a group of tests. `like` is the first line of one that the project has. */
  suiteLines?(words: string[], like: string): [string, string];
  /** What such a group needs, to see the code of the file that it is in. */
  suiteImport?: string;
  /** Code that must stay below the tests of a file. */
  closing?: RegExp;
  /** The ways in which a test may import from the source, the likeliest first. Empty where it needs no import. */
  imports(scene: ImportScene): Promise<string[]>;
  /** The result of a call of an asynchronous function. */
  awaited?(call: string): string;
  /** A string that cannot be had unless the import of `name` works. */
  stringFrom?(name: string): string;
  /** Code with the quotes, semicolons and kind of import that `sample` has. */
  restyle?(code: string, sample: string): string;
  /** Whether a test in another file can reach a definition that starts with `code`, and is meant to. */
  visibility?(name: string, code: string, text: string): "public" | "private" | "hidden";
  /** Code whose result follows the clock, chance or the machine. */
  unsteady: RegExp;
  probe: ValueProbe;
}

/**
 * Makes a test report what its assertions see, where it would have judged it. Each report is a line on stderr:
 * `lex-value NUMBER same|differs plain|opaque|lazy|raised TEXT lex-type NOTE lex-end`, with `%`, `#`, `\` and line ends in
 * TEXT percent-encoded, since some runners escape those. A lazy value is an iterator.
 */
export interface ValueProbe {
  /** Definitions that the probes call, and the imports that those need. */
  prelude: string;
  imports?: string[];
  /** A first line that turns type checks off for the file. */
  unchecked?: string;
  /** Takes the place of an assertion, or of its `condition`. */
  call(number: number, actual: string, expected: string | undefined): string;
  /** A reported value as code, with the import that it needs. Undefined if it cannot be written. */
  literal?(text: string, note: string): { code: string; needs?: string } | undefined;
  /** The items of a lazy value, as a list. */
  listed?(actual: string): string;
  /** An assertion that compares lists and objects by their content. */
  byContent?(assertion: string): string;
}

export const codeChildren = (node: Node | null | undefined): Node[] =>
  node?.namedChildren.filter(({ isExtra }) => !isExtra) ?? [];

/** What `pick` finds in a tree, without looking inside what it found. */
export function findAll<T>(node: Node, pick: (node: Node) => T | undefined): [Node, T][] {
  const found = pick(node);
  return found === undefined ? node.namedChildren.flatMap((child) => findAll(child, pick)) : [[node, found]];
}

export const capitalized = (words: readonly string[]): string =>
  words.map((word) => word.charAt(0).toUpperCase() + word.slice(1)).join("");

export const snakeCase = (words: readonly string[]): string =>
  words.join("_").replace(/(?<=[a-z\d])(?=[A-Z])/g, "_").replace(/\W+/g, "_").replace(/_+/g, "_")
    .replace(/^_|_$/g, "").toLowerCase();

const QUOTED = /"""[^]*?"""|'''[^]*?'''|`[^`]*`|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'/g;

/** For a language in which both kinds of quotes mean the same. A string that holds a quote stays as it is. */
export function withQuotesOf(code: string, sample: string): string {
  const used = (sample.match(QUOTED) ?? []).filter((string) => !/^(?:"""|`)/.test(string));
  const quote = used.filter((string) => string[0] === "'").length * 2 > used.length ? "'" : '"';
  return code.replace(
    QUOTED,
    (string) => /^["'][^"']*["']$/.test(string) ? quote + string.slice(1, -1) + quote : string,
  );
}
