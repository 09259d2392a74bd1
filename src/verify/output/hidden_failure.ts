import { readFindings } from "../findings/read.ts";
import { anyRunner } from "../runners/registry.ts";
import { type CommandReport, failingTests, isBareRunner, readReport } from "./report.ts";

const SUMMARY_LINES = 10;

/**
 * Whether a command that exited 0 reports a failure all the same: a pipe or a script has lost the runner's exit code.
 * Tests may print another run's output, so of a runner that was called directly only the closing summary counts.
 */
export function hidesFailure(report: CommandReport & { command: string }): boolean {
  const { command, text, tally } = report;
  if (/^\s*!/.test(command)) return false;
  const hasFailures = !!tally?.failed || failingTests(report).length > 0;
  if (isBareRunner(command)) {
    return hasFailures && !!readReport(text.split("\n").slice(-SUMMARY_LINES).join("\n"), ".").tally?.failed;
  }
  // Matters of style may be meant as advice.
  return hasFailures || anyRunner("failedCheck", text) ||
    readFindings(text, ".").some(({ tool, isWarning, isAboutTypes, blocks }) =>
      tool && !isWarning && (isAboutTypes || blocks)
    );
}
