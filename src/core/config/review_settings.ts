export const AUDITORS = ["claude", "codex", "gemini", "opencode", "copilot", "cursor"] as const;
export type Auditor = (typeof AUDITORS)[number];
