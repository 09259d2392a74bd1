import type { z } from "zod";

export interface Setting<T> {
  schema: z.ZodType<T>;
  default: T;
  /** Completes "must be …". */
  allowed: string;
  /** Whether a repository's `.lex.yaml` may set it: never for a server, the sandbox or a program. */
  repository?: boolean;
}

export const setting = <T>(
  schema: z.ZodType<T>,
  fallback: NoInfer<T>,
  allowed: string,
  scope: { repository?: boolean } = {},
): Setting<T> => ({ schema, default: fallback, allowed, ...scope });

export const IN_REPOSITORY = { repository: true };
