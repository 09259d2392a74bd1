import type { Emit } from "../../core/events/event.ts";
import type { CoverRecord } from "../../run/record/record.ts";
import type { GrammarHost } from "../../syntax/worker_syntax.ts";
import type { Mutant } from "../../verify/mutants/mutate.ts";
import type { Sample } from "../../verify/mutants/testbed.ts";
import type { ModelLoan } from "../model_loan.ts";
import type { TestDesk } from "./desk.ts";
import type { Briefing } from "./question.ts";
import type { CoverSubject } from "./subjects.ts";

export interface CoverInput {
  root: string;
  desk: TestDesk;
  subject: CoverSubject;
  briefing: Briefing;
  /** The source and the test file as they are now. The two may be one file. */
  source: string;
  into: string | null;
  /** The source with the function broken, and as HEAD has it. */
  broken: string;
  head?: string;
  /** The mutants that no test kills yet, and whether tests kill others. */
  alive: Mutant[];
  isPartlyCovered: boolean;
  /** How often a question is put that gives no test. */
  attempts: number;
  /** No new work starts after this time, in milliseconds since 1970. */
  deadline: number;
}

export interface CoverOutcome extends Pick<CoverRecord, "kept" | "suspects" | "regressions"> {
  /** The test file, if a test was kept. */
  into?: string;
  killed: number;
  alive: Mutant[];
  warnings: string[];
}

export interface CodeVersion {
  /** Left out where it is the test file too. */
  source?: string;
  into: string;
  /** The other changed files are as HEAD has them. */
  atHead?: boolean;
  /** The source is as it should be, so a slow run is given more time. */
  isSound?: boolean;
  repeated?: boolean;
}

/** What the rounds, which run confined, are lent. */
export interface CoverHost extends GrammarHost, ModelLoan {
  emit: Emit;
  /** Runs the test file. */
  sample(version: CodeVersion): Promise<Sample>;
}
