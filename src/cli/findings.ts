import { exitCodeOf, type Finding } from "../setup/finding.ts";
import type { Result } from "./context.ts";
import { table } from "./output.ts";

const MARKS: Record<Finding["state"], string> = {
  ok: "ok",
  planned: "would",
  skipped: "-",
  warning: "WARN",
  failed: "FAIL",
};

export const findingsTable = (findings: readonly Finding[]): string =>
  table(
    findings.flatMap((
      { name, state, detail, fix },
    ) => [[name, MARKS[state], detail], ...fix ? [["", "", fix]] : []]),
  );

/** In JSON, a failure has the `status`, `message` and `fix` of any other error, beside `json`. */
export function presentFindings(findings: readonly Finding[], json: object, lastLine?: string): Result {
  const failed = findings.find(({ state }) => state === "failed");
  const error = failed && { status: failed.status ?? "invalid", message: failed.detail, fix: failed.fix };
  return {
    json: { ok: !failed, ...error, ...json },
    text: [findingsTable(findings), !failed && lastLine].filter(Boolean).join("\n\n"),
    exitCode: exitCodeOf(findings),
  };
}
