import { toLexError } from "../core/errors.ts";
import { EXIT_CODES, type Status } from "../core/status.ts";

/** One row of what setup, doctor or uninstall has to say. */
export interface Finding {
  name: string;
  state: "ok" | "planned" | "skipped" | "warning" | "failed";
  detail: string;
  fix?: string;
  /** Of a failure: what decides the exit code. */
  status?: Status;
}

export const finding = (name: string, state: Finding["state"], detail: string, fix?: string): Finding => ({
  name,
  state,
  detail,
  ...fix && { fix },
});

/** An error as a row. An interruption is no finding, and is thrown on. */
export function failure(name: string, error: unknown): Finding {
  const { status, message, fix } = toLexError(error);
  if (status === "cancelled") throw error;
  return { ...finding(name, "failed", message, fix), status };
}

export type Finder = () => Finding | Finding[] | Promise<Finding | Finding[]>;

/** The rows of one step or check, or the row of its failure. */
export const findingsOf = async (name: string, find: Finder): Promise<Finding[]> =>
  [await Promise.try(find).catch((error) => failure(name, error))].flat();

export function exitCodeOf(findings: readonly Finding[]): number {
  const failed = findings.find(({ state }) => state === "failed");
  return failed ? EXIT_CODES[failed.status ?? "invalid"] : 0;
}
