import type { SourceFile } from "../syntax/scope.ts";
import { framesOf } from "../verify/output/frames.ts";
import { leavesOutFailures, linesWithin } from "../verify/output/report.ts";
import { takesAtMost } from "./view_lines.ts";

const MAX_TOKENS = 150;
/** The model is shown neither commands nor line numbers, so these lines tell it nothing. */
const IDLE = /^`.*` failed \(.*\):$|^\S+:\d+:(?: (?:in )?\w+)?$|^\s*(?:at|❯) .*:\d+:\d+\)?$|^E$/;

/** The start of one failure says more than the ends of two. A short output keeps its end, where a traceback's cause is. */
export function firstFailure(failures: string): string {
  const lines = failures.split("\n").filter((line) => !IDLE.test(line));
  if (takesAtMost(failures, 3 * MAX_TOKENS) && !leavesOutFailures(failures)) {
    return linesWithin(lines, MAX_TOKENS).join("\n");
  }
  const end = lines.findIndex((_, at) => !takesAtMost(lines.slice(0, at + 1).join("\n"), MAX_TOKENS));
  return (end < 0 ? lines : lines.slice(0, end || 1)).join("\n");
}

/** The line of `editable` that a traceback passes through, nearest to the error. */
export function failingLine(
  failures: string,
  files: readonly SourceFile[],
  editable: readonly string[],
): string | undefined {
  return framesOf(failures).flatMap(({ frames }) => frames).flatMap(({ path, line }) =>
    files.find((file) => file.path === path)?.text?.split("\n")[line - 1]?.trim() || []
  ).find((line) => editable.some((code) => code.includes(line)));
}
