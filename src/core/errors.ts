import type { Status } from "./status.ts";

/** A failure that the user can act on. `code` tells apart the few that a caller recovers from. */
export class LexError extends Error {
  constructor(readonly status: Status, message: string, readonly fix: string, readonly code?: string) {
    super(message);
    this.name = "LexError";
  }
}

export const invalid = (message: string, fix: string): LexError => new LexError("invalid", message, fix);

export const messageOf = (error: unknown): string => error instanceof Error ? error.message : String(error);

/** Windows words its errors in the user's language, so there only the number tells them apart. */
const isWindowsError = (error: unknown, ...numbers: number[]): boolean =>
  Deno.build.os === "windows" && numbers.some((number) => messageOf(error).includes(`(os error ${number})`));

export const isDiskFull = (error: unknown): boolean =>
  /no space left|quota exceeded/i.test(messageOf(error)) || isWindowsError(error, 39, 112);

/** Windows refuses to replace or remove a file that another program has open, as it does one that is read-only. */
export const isHeldOpen = (error: unknown): boolean => isWindowsError(error, 5, 32, 33, 1224);

/** Why a host cannot be reached. A resolver's own words, in Deno or in Ollama, help nobody. */
export const networkCause = (detail: string): string =>
  /dns error|failed to lookup address|dial tcp: lookup/i.test(detail)
    ? "its name was not found, so this machine may be offline"
    : detail;

/** Gives any thrown value a status and a fix, so that no front ever shows a stack trace. */
export function toLexError(error: unknown): LexError {
  if (error instanceof LexError) return error;
  if (error instanceof Error && error.name === "AbortError") {
    return new LexError("cancelled", "Cancelled", "Run it again when you are ready.");
  }
  const message = messageOf(error);
  if (isDiskFull(error)) {
    return invalid(message, "Free some disk space, then run it again.");
  }
  if (isHeldOpen(error)) {
    return invalid(
      `A file is open in another program, or is read-only: ${message}`,
      "Close the program that has it open, or make it writable, then try again.",
    );
  }
  if (/permission denied|read-only file system/i.test(message)) {
    return invalid(message, "Check the owner and permissions of that path.");
  }
  return invalid(
    `Unexpected error: ${message}`,
    "Run `lex doctor`. If it finds nothing, please report this.",
  );
}

/** Cause and fix as one text. */
export const explain = (error: LexError): string => `${error.message.replace(/\.$/, "")}. ${error.fix}`;
