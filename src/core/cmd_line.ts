import { invalid } from "./errors.ts";
import { clip } from "./text.ts";

const COMMENT = /^(?:@?rem(?:\s|$)|::|#)/i;

/** Whether the line closes each quote and bracket that it opens. */
function isWhole(line: string): boolean {
  let depth = 0;
  for (const mark of line.replace(/"[^"]*"|\^./g, "")) {
    depth += mark === "(" ? 1 : mark === ")" ? -1 : 0;
    if (mark === '"' || depth < 0) return false;
  }
  return depth === 0;
}

/**
 * A command as the one line that `cmd` reads: it ignores all after a line break, and still succeeds. Each line runs
 * only if the one before it passed. A batch file would not do, as it ends at the first script that it calls, such as npm.
 */
export function asOneCmdLine(command: string): string {
  const lines = command.replace(/\^\r?\n/g, "").split(/[\r\n]+/).map((line) => line.trim())
    .filter((line) => line !== "" && !COMMENT.test(line));
  if (lines.length <= 1) return lines[0] ?? command.trim().split(/[\r\n]/)[0]!;
  const open = lines.find((line) => !isWhole(line));
  if (open === undefined) return lines.map((line) => `(${line})`).join(" && ");
  throw invalid(
    `On Windows, a quote or bracket cannot go on to the next line of a command: ${clip(open, 200)}`,
    "Write that command on one line, or put it in a script and run the script.",
  );
}
