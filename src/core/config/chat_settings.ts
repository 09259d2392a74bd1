import { z } from "zod";
import { setting } from "./setting.ts";

export const CHAT_SETTINGS = {
  recall_model: setting(z.string().trim().min(1).optional(), undefined, "the tag of an embedding model"),
  recall_tokens: setting(z.int().min(50).max(8000), 600, "a whole number from 50 to 8000"),
  compact_view: setting(z.boolean(), false, "true or false"),
  reduced_motion: setting(z.boolean(), false, "true or false"),
};
