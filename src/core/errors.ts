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

export const isDiskFull = (error: unknown): boolean =>
  /no space left|quota exceeded|not enough space/i.test(messageOf(error));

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
  if (/permission denied|access is denied|read-only file system/i.test(message)) {
    return invalid(message, "Check the owner and permissions of that path.");
  }
  return invalid(
    `Unexpected error: ${message}`,
    "Run `lex doctor`. If it finds nothing, please report this.",
  );
}

/** Cause and fix as one text. */
export const explain = (error: LexError): string => `${error.message.replace(/\.$/, "")}. ${error.fix}`;
