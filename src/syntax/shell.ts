/** The class that is put round methods that came without theirs, so that they parse. */
export const SHELL = "LexShell";

const IMPORT_LINE = /^\s*(import\b|using\b|use\b|#include\b|package\b|<\?php|const .* = require\(|$)/;

/** All but the opening imports, as the inside of a class or an object. */
export function inShell(lines: string[], tail = "}", head = `class ${SHELL} {`): string {
  const split = Math.max(0, lines.findIndex((line) => !IMPORT_LINE.test(line)));
  return [...lines.slice(0, split), head, ...lines.slice(split), tail].join("\n");
}
