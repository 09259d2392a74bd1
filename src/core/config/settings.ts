import { z } from "zod";
import { AGENT_SETTINGS } from "./agent_settings.ts";
import { CHAT_SETTINGS } from "./chat_settings.ts";
import { REVIEW_SETTINGS } from "./review_settings.ts";
import { IN_REPOSITORY, setting } from "./setting.ts";
import { SETUP_SETTINGS } from "./setup_settings.ts";

export const MAX_ATTEMPTS = 20;

const name = z.string().trim().min(1).optional();

const grants = z.strictObject({
  ports: z.array(z.int().min(1).max(65535)).default([]),
  env: z.array(z.string()).default([]),
  read: z.array(z.string()).default([]),
  write: z.array(z.string()).default([]),
});

/** What one repository's tests may reach beyond the sandbox. An empty list grants nothing. */
export type Grants = z.infer<typeof grants>;

export const SETTINGS = {
  ollama_url: setting(z.string().trim().min(1), "http://127.0.0.1:11434", "the address of Ollama"),
  server: setting(name, undefined, "the address of an OpenAI-compatible server"),
  server_token_env: setting(
    name,
    undefined,
    "the name of the environment variable that holds the server's token",
  ),
  allow_remote: setting(z.boolean(), false, "true or false"),
  model: setting(name, undefined, "a model tag", IN_REPOSITORY),
  fallback_model: setting(name, undefined, "a model tag", IN_REPOSITORY),
  last_attempt_model: setting(name, undefined, "a model tag", IN_REPOSITORY),
  num_ctx: setting(z.int().min(256).max(2 ** 21), 16384, "a whole number from 256 to 2097152", IN_REPOSITORY),
  temperature: setting(z.number().min(0).max(2), 0.1, "a number from 0 to 2", IN_REPOSITORY),
  keep_alive: setting(
    z.union([z.number(), z.string().regex(/^-?(\d+(\.\d+)?(ms|s|m|h))+$|^-?\d+$/)]),
    "30m",
    'seconds, or a time such as "30m"',
    IN_REPOSITORY,
  ),
  timeout_seconds: setting(
    z.number().positive().max(86400),
    600,
    "seconds, above 0 and up to 86400",
    IN_REPOSITORY,
  ),
  think: setting(
    z.union([z.boolean(), z.enum(["low", "medium", "high", "max"])]),
    false,
    "true, false, low, medium, high or max",
    IN_REPOSITORY,
  ),
  attempts: setting(
    z.int().min(1).max(MAX_ATTEMPTS),
    3,
    `a whole number from 1 to ${MAX_ATTEMPTS}`,
    IN_REPOSITORY,
  ),
  sandbox: setting(
    z.union([z.enum(["on", "off"]), z.boolean().transform((on) => on ? "on" as const : "off" as const)]),
    "on",
    "on or off",
  ),
  candidate: setting(
    z.enum(["auto", "overlay", "mirror", "relocated"]),
    "auto",
    "auto, overlay, mirror or relocated",
  ),
  grants: setting(z.record(z.string(), grants), {}, "as `lex allow` writes it"),
  ...REVIEW_SETTINGS,
  ...SETUP_SETTINGS,
  ...AGENT_SETTINGS,
  ...CHAT_SETTINGS,
};

export type SettingKey = keyof typeof SETTINGS;
export type Settings = { [K in SettingKey]: (typeof SETTINGS)[K]["default"] };

export const isSettingKey = (key: string): key is SettingKey => Object.hasOwn(SETTINGS, key);
