import { shellQuote } from "../../core/platform.ts";

/** A way in which the sandbox, and not the code, may have failed the tests. */
export interface Blame {
  /** Plain causes stop the run. The others are hints, should it fail. */
  plain: boolean;
  /** The variables that the tests were denied. */
  about?: string[];
  cause: string;
  fix: string;
}

export interface Evidence {
  output: string;
  /** The text of the tests that ran, and of the commands. */
  tests: string;
  /** The lines of those tests that the output points at. */
  failingCode: string;
  /** The text of the files that may change. */
  targets: string;
}

export const UNSET =
  /KeyError|not (?:set|defined|found|present|provided)|NotPresent|must be (?:set|defined)|is (?:required|missing|undefined|empty|unset)|[Mm]issing|unbound variable|parameter (?:null or )?not set|\b[Ss]et (?:the )?\$?[A-Z_]{3}/;

export function allow(flag: string, values: readonly (string | number)[]): string {
  const flags = values.map((value) => `--${flag} ${shellQuote(String(value))}`);
  return `To allow that, run: lex allow ${flags.join(" ")}`;
}

export function readsVariable(code: string, name: string): boolean {
  const access = /(?:env|environ|Env|ENV|var|var_os)(?:\.get|\.fetch)?(?:[.]|[[(]\s*['"])|\$\{?/;
  return new RegExp(`(?:${access.source})${RegExp.escape(name)}\\b`).test(code);
}
