import { captures, type Runner, sections, withoutNoise } from "./runner.ts";

const TAPE_NOISE = /^ {2}---$|^ {4}operator: /;
const TAP_RESULT = /^(?:not )?ok \d+ /;

/** tape names a test only in a comment above its assertions, and gives a stack that repeats its `at`. */
function tapeFailure(title: string, [head, ...body]: string[]): string[] {
  const stack = body.findIndex((line) => line.startsWith("    stack: "));
  const isThrown = body.some((line) => /^ {4}operator: (?:error|throws|doesNotThrow)$/.test(line));
  const kept = withoutNoise(stack < 0 || isThrown ? body : body.slice(0, stack), TAPE_NOISE);
  return [title, head!, ...kept.join("\n").replace(/: \|-\n +/g, ": ").split("\n")];
}

function tapeFailures(lines: readonly string[]): string[][] {
  if (!lines.includes("TAP version 13") || lines.some((line) => line.startsWith("# Subtest: "))) return [];
  const tests = sections(lines, /^# /, /^1\.\.\d+$/);
  const failures = tests.flatMap(([title, ...body]) =>
    sections(body, /^not ok \d+ (?!- |.*# TODO)/, /^ {2}\.\.\.$|^(?:not )?ok \d+ /)
      .map((failure) => tapeFailure(title!, failure))
  );
  const [title, ...last] = tests.at(-1) ?? [];
  if (title === undefined || lines.some((line) => /^1\.\.\d+$/.test(line))) return failures;
  const crash = last.slice(last.findLastIndex((line) => TAP_RESULT.test(line) || line === "  ...") + 1);
  return [...failures, [title, ...crash]];
}

/** It has no `tally`, since it counts assertions, whose number a right change may well lower. */
export const tape: Runner = {
  command: /\btape\b/,
  outcomes: (lines) =>
    tapeFailures(lines).map(([title, ...body]) => ({
      name: title!.slice(2),
      error: captures(body, /^(?:not ok \d+ |\s*(?=actual: |\w*Error\b))(.*)/).join(" "),
    })),
  failures: tapeFailures,
};
