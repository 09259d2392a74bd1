export type RunEvent =
  | { type: "run_started"; run: string; files: string[] }
  | { type: "warning"; message: string }
  | { type: "waiting"; for: string }
  | {
    type: "testing";
    stage: "before" | "change" | "broken" | "probed" | "holdout" | "format";
    command: string;
  }
  | { type: "tested"; passed: boolean }
  | { type: "attempt_started"; attempt: number; of: number; model: string; promptTokens: number }
  | { type: "generating"; outputTokens: number; seconds: number }
  | { type: "attempt_failed"; attempt: number; why: string }
  | { type: "reply_unusable"; problem: string }
  | { type: "sites"; done: number; found: number; secondsLeft?: number }
  | { type: "covering"; subject: string; kept: number; alive?: number }
  | { type: "auditing"; auditor: string };
