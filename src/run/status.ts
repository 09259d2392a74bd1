import type { Status } from "../core/status.ts";
import type { TestResult, Verdict } from "../verify/verdict.ts";
import type { Packet } from "../packet/packet.ts";
import type { SitesRecord } from "./record/record.ts";

/** How a run ends: its status, with the cause or whatever there is to say about a success. */
export interface Ending {
  status: Status;
  message: string;
}

interface Meaning {
  /** `always` by `--apply` as well; `on_request` only by `lex apply`. */
  applies: "always" | "on_request" | "never";
  /** Whether a member's change goes into its batch's. */
  joinsBatch: boolean;
  /** Orders the attempts that fell short, worst first. One with no rank ends the search. */
  rank?: number;
  /** Whether it says how well the model did, and so counts in a pass rate. */
  judged: boolean;
  /** What the tests said of the change. */
  tests: TestResult;
}

const PLAIN: Meaning = { applies: "never", joinsBatch: false, judged: false, tests: "not_run" };

export const STATUS: Record<Status, Meaning> = {
  verified: { applies: "always", joinsBatch: true, judged: true, tests: "passed" },
  drafted: { ...PLAIN, applies: "always", joinsBatch: true },
  partial: { ...PLAIN, applies: "always", judged: true, tests: "passed" },
  unproven: { ...PLAIN, applies: "on_request", judged: true, tests: "passed" },
  needs_review: { ...PLAIN, joinsBatch: true },
  no_code: { ...PLAIN, rank: 1, judged: true },
  unchanged: { ...PLAIN, rank: 2, judged: true },
  cannot: { ...PLAIN, rank: 3, judged: true },
  failed: { ...PLAIN, rank: 4, judged: true, tests: "failed" },
  rejected: { ...PLAIN, rank: 5, judged: true },
  drifted: { ...PLAIN, judged: true },
  answered: PLAIN,
  clean: PLAIN,
  running: PLAIN,
  invalid: PLAIN,
  server_error: PLAIN,
  cancelled: PLAIN,
};

export const mayApply = (status: Status): boolean => STATUS[status].applies !== "never";

/** For a task on sites, the search coming back empty is the proof, and the tests only guard against harm. */
export function siteStatus(
  { order }: Packet,
  { found, done }: SitesRecord,
  tests: Verdict["status"],
): Status {
  if (found === 0) return "clean";
  if (done === 0 || tests === "failed") return "failed";
  if (tests === "unproven") return tests;
  if (done < found) return "partial";
  return order?.kind === "fix" ? "verified" : tests;
}
