import { z } from "zod";
import { mcpServer, MODES, names } from "./agent_settings.ts";
import { MAX_ATTEMPTS, MAX_SECONDS, MAX_STEPS } from "./limits.ts";
import { AUDITORS } from "./review_settings.ts";

export const OLLAMA_LIBRARY = "https://registry.ollama.ai";

interface Setting<T> {
  schema: z.ZodType<T>;
  default: T;
  /** Completes "must be …". */
  allowed: string;
}

function setting<T>(schema: z.ZodType<T>, fallback: NoInfer<T>, allowed: string): Setting<T> {
  return { schema, default: fallback, allowed };
}

const name = (allowed: string): Setting<string | undefined> =>
  setting(z.string().trim().min(1).optional(), undefined, allowed);

const wholeNumber = (fallback: number, { min, max }: { min: number; max: number }): Setting<number> =>
  setting(z.int().min(min).max(max), fallback, `a whole number from ${min} to ${max}`);

function webAddress(fallback: string): Setting<string> {
  const schema = z.string().trim().refine((text) => /^https?:$/.test(URL.parse(text)?.protocol ?? ""))
    .transform((text) => text.replace(/\/+$/, ""));
  return setting(schema, fallback, "an address that starts with http:// or https://");
}

const offByDefault = setting(z.boolean(), false, "true or false");
const timeout = setting(z.number().positive().max(86400), 600, "seconds, above 0 and up to 86400");
const amount = z.number().nonnegative();

const price = z.strictObject({
  input: amount,
  output: z.number().positive(),
  cached: amount,
  date: z.iso.date().optional(),
});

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
  server: name("the address of an OpenAI-compatible server"),
  server_api: name("the API to use with that server: ollama, llama-swap or openai"),
  server_token_env: name("the name of the environment variable that holds the server's token"),
  allow_remote: offByDefault,
  model: name("a model tag"),
  fallback_model: name("a model tag"),
  last_attempt_model: name("a model tag"),
  num_ctx: wholeNumber(16384, { min: 256, max: 2 ** 21 }),
  temperature: setting(z.number().min(0).max(2), 0.1, "a number from 0 to 2"),
  keep_alive: setting(
    z.union([z.number(), z.string().regex(/^-?(\d+(\.\d+)?(ms|s|m|h))+$|^-?\d+$/)]),
    "30m",
    'seconds, or a time such as "30m"',
  ),
  timeout_seconds: timeout,
  think: setting(
    z.union([z.boolean(), z.enum(["low", "medium", "high", "max"])]),
    false,
    "true, false, low, medium, high or max",
  ),
  attempts: wholeNumber(3, { min: 1, max: MAX_ATTEMPTS }),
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
  test_memory_mb: setting(z.int().min(16).optional(), undefined, "a whole number of megabytes, from 16"),
  grants: setting(z.record(z.string(), grants), {}, "as `lex allow` writes it"),

  auditor: setting(z.enum(AUDITORS).optional(), undefined, `one of ${AUDITORS.join(", ")}`),
  auditor_model: setting(
    z.string().regex(/^\w[\w.:/@[\]-]*$/).optional(),
    undefined,
    "a model's name, as the auditor's program spells it",
  ),
  audit_timeout_seconds: timeout,
  planner_model: setting(z.string().trim().min(1), "claude-opus-5.6", "a name from the price table"),
  prices: setting(
    z.record(z.string(), price),
    {},
    "model names, each with input, output and cached (USD a million tokens) and perhaps a date",
  ),
  subscription: setting(z.boolean(), false, "true if you pay the planner a flat fee, else false"),
  watts: setting(amount.max(100_000).optional(), undefined, "the machine's extra draw while the model works"),
  tariff: setting(amount.optional(), undefined, "the price of electricity, in USD a kWh"),

  ollama_download_url: webAddress("https://github.com/ollama/ollama/releases/latest/download"),
  ollama_library_url: webAddress(OLLAMA_LIBRARY),
  hf_endpoint: webAddress("https://huggingface.co"),

  max_steps: wholeNumber(30, { min: 1, max: MAX_STEPS }),
  max_seconds: wholeNumber(1800, { min: 1, max: MAX_SECONDS }),
  command_timeout_seconds: { ...timeout, default: 120 },
  routes: setting(
    z.partialRecord(z.enum(MODES), names),
    {},
    "ask, plan or build, each with a list of model tags",
  ),
  mcp_servers: setting(z.record(z.string(), mcpServer), {}, "names, each with either a `command` or a `url`"),

  recall_model: name("the tag of an embedding model"),
  recall_tokens: wholeNumber(600, { min: 50, max: 8000 }),
  compact_view: offByDefault,
  reduced_motion: offByDefault,
};

export type SettingKey = keyof typeof SETTINGS;
export type Settings = { [K in SettingKey]: (typeof SETTINGS)[K]["default"] };

/** What a repository's `.lex.yaml` may set: never a server, the sandbox or a program. */
export const REPOSITORY_KEYS: readonly SettingKey[] = [
  "model",
  "fallback_model",
  "last_attempt_model",
  "num_ctx",
  "temperature",
  "keep_alive",
  "timeout_seconds",
  "think",
  "attempts",
  "max_steps",
  "max_seconds",
  "routes",
];

export const isSettingKey = (key: string): key is SettingKey => Object.hasOwn(SETTINGS, key);
