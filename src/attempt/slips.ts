// A slip is a fault of syntax, of a name or of a type. Even a small model can correct one when it is told.

/** A name that the code uses and that does not exist, with the class or module in which it was looked for. */
export interface MissingName {
  name: string;
  owner?: string;
}

const MAX_MISSING = 2;

/** As interpreters and compilers report them. A failed assertion is none. */
const SLIP = [
  /\b(?:Syntax|Indentation|Tab|Name|UnboundLocal|Attribute|Import|ModuleNotFound|Type|Reference|NoMethod|Argument)Error(?:: |\)$| \[)/,
  /\berror TS\d+|\bTS\d+ \[ERROR\]|\berror\[E\d+\]|\berror CS\d+/,
  /\.\w+:\d+(?::\d+)?: (?:fatal )?error: |\.go:\d+:\d+: /,
  /\b(?:Parse error|Call to undefined)\b/,
];

const MISSING = [
  /(?:module|type object|AttributeError:) '(?<owner>[\w.]+)'(?: object)? has no attribute '(?<name>\w+)'/,
  /cannot import name '(?<name>\w+)' from '(?<owner>[\w.]+)'/,
  /name '(?<name>\w+)' is not defined/,
  /ReferenceError: (?<name>[\w$]+) is not defined/,
  /TypeError: (?:(?<owner>[\w$.]+)\.)?(?<name>[\w$]+) is not a (?:function|constructor)/,
  /module '(?<owner>[^']+)' does not provide an export named '(?<name>[\w$]+)'/,
  /Module '"(?<owner>[^"]+)"' has no exported member(?: named)? '(?<name>[\w$]+)'/,
  /Property '(?<name>[\w$]+)' does not exist on type '(?<owner>[\w$]+)/,
  /Cannot find name '(?<name>[\w$]+)'/,
  /undefined \(type [*\w.]*?(?<owner>\w+) has no field or method (?<name>\w+)/,
  /undefined: (?:(?<owner>\w+)\.)?(?<name>\w+)/,
  /no (?:method|field|function or associated item)(?: named)? `(?<name>\w+)` (?:found for|on) [\w ]*`(?:&(?:mut )?)?(?<owner>[\w:]+)/,
  /cannot find \w+ `(?<name>\w+)` in (?:module `(?<owner>\w+)`|this scope)/,
  /symbol: +\w+ (?<name>\w+).*(?:\n\s*location: .*?(?<owner>\w+)$)?/m,
  /undefined (?:local variable or )?method [`'](?<name>\w+[?!]?)' for (?:an instance of |#<)?(?<owner>[A-Z]\w*)?/,
];

/** The lines of a failure that the tests did not print before the change. */
const newLines = (failure: string, before: string): string[] =>
  failure.split("\n").filter((line) => !before.includes(line.trim()));

export const showsSlip = (failure: string, before: string): boolean =>
  newLines(failure, before).some((line) => SLIP.some((pattern) => pattern.test(line)));

export function missingNames(failure: string): MissingName[] {
  const found = MISSING.flatMap((pattern) => {
    const { name, owner } = pattern.exec(failure)?.groups ?? {};
    return name ? [{ name, owner }] : [];
  });
  return found.slice(0, MAX_MISSING);
}
