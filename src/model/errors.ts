import { LexError } from "../core/errors.ts";
import type { ModelErrorCode } from "./model.ts";

export const serverError = (code: ModelErrorCode | undefined, message: string, fix: string): LexError =>
  new LexError("server_error", message, fix, code);

export const hasCode = (error: unknown, ...codes: ModelErrorCode[]): error is LexError =>
  error instanceof LexError && codes.some((code) => code === error.code);
