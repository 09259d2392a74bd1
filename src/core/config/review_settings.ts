import { z } from "zod";
import { setting } from "./setting.ts";

export const AUDITORS = ["claude", "codex", "gemini", "opencode", "copilot", "cursor"] as const;
export type Auditor = (typeof AUDITORS)[number];

export const REVIEW_SETTINGS = {
  auditor: setting(z.enum(AUDITORS).optional(), undefined, `one of ${AUDITORS.join(", ")}`),
};
