import type { FileChange } from "../workspace/change.ts";

export type TestResult = "passed" | "failed" | "not_run";

/** How the tests stood before any change. */
export interface Baseline {
  result: TestResult;
  /** Trimmed, and without the holdout: fit for the model. */
  failures: string;
  log: string;
  warnings: string[];
}

export interface Verdict {
  /** `drafted` when there was a formatter and no test. */
  status: "verified" | "failed" | "unproven" | "drafted";
  /** The change as it was tested, after `format`. */
  changes: FileChange[];
  /** For the model: never holds the holdout's commands or output. */
  feedback: string;
  /** For the receipt. */
  message: string;
  /** The tests that fail with the change and did not fail before it, where the runner names them. */
  broke?: string[];
  /** Ranks failed attempts: fewer is better. It is no count of tests. */
  failures: number;
  /** For the user. Pass it through `withoutHoldout` before a model sees it. */
  log: string;
  /** The `treeDigest` of the repository as the tests began. */
  tree?: string;
  seconds: number;
}
