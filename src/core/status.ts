/** Every way a run or a command can end, with its exit code. Outside scripts rely on both. */
export const EXIT_CODES = {
  verified: 0,
  drafted: 0,
  answered: 0,
  clean: 0,
  running: 0,
  invalid: 1,
  server_error: 2,
  no_code: 3,
  cannot: 4,
  failed: 5,
  unchanged: 6,
  rejected: 7,
  drifted: 8,
  needs_review: 9,
  unproven: 10,
  partial: 11,
  cancelled: 130,
} as const;

export type Status = keyof typeof EXIT_CODES;
