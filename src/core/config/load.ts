import { join } from "node:path";
import { invalid } from "../errors.ts";
import { ifExists, writeAtomically } from "../files.ts";
import { lock } from "../lock.ts";
import { didYouMean } from "../nearest.ts";
import type { Env } from "../platform.ts";
import { clip, decodeDocument } from "../text.ts";
import { type Folders, lexFolders } from "./folders.ts";
import { isSettingKey, REPOSITORY_KEYS, type SettingKey, SETTINGS, type Settings } from "./settings.ts";

const MAX_CONFIG_BYTES = 1024 * 1024;
const FORMAT_VERSION = 1;
export const ENV_SETTINGS = {
  OLLAMA_HOST: "ollama_url",
  LEX_MODEL: "model",
  LEX_OLLAMA_DOWNLOAD_URL: "ollama_download_url",
  LEX_OLLAMA_LIBRARY_URL: "ollama_library_url",
  HF_ENDPOINT: "hf_endpoint",
} as const;

export interface Config {
  settings: Settings;
  /** Where each value came from: `default`, a file's path, a variable's name or `flag`. */
  sources: Record<SettingKey, string>;
  folders: Folders;
  warnings: string[];
}

export const userConfigPath = (folders: Folders): string => join(folders.config, "config.yaml");

/** Checks one value. `where` names the file and line, or the flag, for the error. */
export function checkSetting<K extends SettingKey>(key: K, value: unknown, where: string): Settings[K] {
  const { schema, allowed } = SETTINGS[key];
  // Templates and other tools put quotes around numbers and booleans.
  const isQuoted = typeof value === "string" && /^(-?(0|[1-9]\d*)(\.\d+)?|true|false)$/.test(value);
  const readings = isQuoted ? [value, JSON.parse(value)] : [value];
  const parsed = readings.map((reading) => schema.safeParse(reading)).find(({ success }) => success);
  if (parsed) return parsed.data as Settings[K];
  throw invalid(`${where}: ${key} cannot be ${clip(JSON.stringify(value), 80)}`, `It must be ${allowed}.`);
}

async function readConfigText(path: string): Promise<string | null> {
  const info = await ifExists(Deno.stat(path));
  if (!info) return null;
  if (!info.isFile || info.size > MAX_CONFIG_BYTES) {
    throw invalid(`${path} is not a configuration file of at most 1 MB`, "Move it away, or shorten it.");
  }
  return decodeDocument(await Deno.readFile(path));
}

function assign(config: Config, key: SettingKey, value: unknown, source: string, where = source): void {
  Object.assign(config.settings, { [key]: checkSetting(key, value, where) });
  config.sources[key] = source;
}

/** Lays one file over `config`, if it exists. */
async function layFile(config: Config, path: string, scope: "user" | "repository"): Promise<void> {
  const text = await readConfigText(path);
  if (text === null) return;
  const { values: { version = FORMAT_VERSION, ...values }, locate } = (await import("../yaml.ts"))
    .parseMapping(text, path);
  if (typeof version === "number" && version > FORMAT_VERSION) {
    throw invalid(`${locate("version")}: version ${version} is from a newer lex`, "Upgrade lex.");
  }
  for (const [key, value] of Object.entries(values)) {
    if (!isSettingKey(key)) {
      const hint = didYouMean(key, Object.keys(SETTINGS)).trimEnd() || "`lex config` lists the settings.";
      config.warnings.push(
        `${locate(key)}: unknown key "${clip(key, 60)}" is ignored. ${hint}`,
      );
    } else if (scope === "repository" && !REPOSITORY_KEYS.includes(key)) {
      config.warnings.push(`${locate(key)}: "${key}" is ignored: only your own configuration may set it.`);
    } else if (value !== null && value !== "") {
      assign(config, key, value, path, locate(key));
    }
  }
}

/** Flags, then the environment, then the repository's `.lex.yaml`, then the user's file. */
export async function loadConfig(root: string, env: Env, flags: Partial<Settings> = {}): Promise<Config> {
  const entries = Object.entries(SETTINGS);
  const config: Config = {
    settings: Object.fromEntries(entries.map(([key, setting]) => [key, setting.default])) as Settings,
    sources: Object.fromEntries(entries.map(([key]) => [key, "default"])) as Config["sources"],
    folders: lexFolders(env),
    warnings: [],
  };
  await layFile(config, join(config.folders.config, "config.json"), "user");
  await layFile(config, userConfigPath(config.folders), "user");
  await layFile(config, join(root, ".lex.yaml"), "repository");
  for (const [variable, key] of Object.entries(ENV_SETTINGS)) {
    if (env[variable]?.trim()) assign(config, key, env[variable], variable);
  }
  for (const [key, value] of Object.entries(flags)) {
    if (value !== undefined && isSettingKey(key)) assign(config, key, value, "flag");
  }
  // `server` replaces Ollama, unless Ollama's address comes from a source that outranks the file.
  if (["OLLAMA_HOST", "flag"].includes(config.sources.ollama_url) && config.sources.server !== "flag") {
    config.settings.server = undefined;
    config.sources.server = config.sources.ollama_url;
  }
  return config;
}

/** Sets one value in the user's file, or removes it when undefined, and keeps the rest as the user wrote it. */
export async function saveSetting(
  folders: Folders,
  path: [SettingKey, ...string[]],
  value: unknown,
): Promise<void> {
  const { parseMapping, withValue } = await import("../yaml.ts");
  const file = await ifExists(Deno.realPath(userConfigPath(folders))) ?? userConfigPath(folders);
  using _lock = await lock(join(folders.cache, "locks", "config"));
  const text = await readConfigText(file) ?? `version: ${FORMAT_VERSION}\n`;
  parseMapping(text, file);
  const updated = withValue(text, path, value);
  const saved = parseMapping(updated, file).values[path[0]];
  if (saved !== undefined) checkSetting(path[0], saved, file);
  await writeAtomically(file, updated, 0o600);
}
