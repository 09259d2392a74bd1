import { join } from "node:path";
import { isLoopback, parseAddress } from "../../core/config/address.ts";
import { checkSetting } from "../../core/config/load.ts";
import { SETTINGS, type Settings } from "../../core/config/settings.ts";
import { messageOf } from "../../core/errors.ts";
import type { Job } from "../../core/job.ts";
import { type Env, homeFolder } from "../../core/platform.ts";
import { decodeDocument } from "../../core/text.ts";
import { type Finding, finding } from "../finding.ts";
import { readFootprint, remember, updateFootprint, userSettings } from "../footprint.ts";

const SHARED_KEYS = [
  "ollama_url",
  "model",
  "fallback_model",
  "num_ctx",
  "temperature",
  "keep_alive",
  "timeout_seconds",
  "think",
] as const;

/** local-executor 0.1 keeps one `runtime/config.json` for each agent, under these folders of the home folder. */
const OLD_FOLDERS = [
  ".claude/skills/local-executor-pipeline",
  ".codex/local-executor",
  ".cursor/local-executor",
  ".codeium/windsurf/local-executor",
];

/** The copy that was changed last. A repository's copy is never read, since it could name any server. */
async function findOldConfig(env: Env): Promise<string | undefined> {
  const home = homeFolder(env);
  if (!home) return undefined;
  const found: { path: string; changedAt: number }[] = [];
  for (const path of OLD_FOLDERS.map((folder) => join(home, folder, "runtime", "config.json"))) {
    const info = await Deno.stat(path).catch(() => null);
    if (info?.isFile) found.push({ path, changedAt: info.mtime?.getTime() ?? 0 });
  }
  return found.sort((a, b) => b.changedAt - a.changedAt)[0]?.path;
}

/** Carries over, once, the settings of an installed local-executor 0.1 that the user has not set for lex. */
export async function takeOverSettings(job: Job, dryRun = false): Promise<Finding[]> {
  const { folders, settings, sources } = job.config;
  const path = await findOldConfig(job.env);
  if (!path || (await readFootprint(folders)).tookOver) return [];
  let old: Record<string, unknown>;
  try {
    old = JSON.parse(decodeDocument(await Deno.readFile(path))) ?? {};
  } catch (error) {
    const problem = `${path} cannot be read: ${messageOf(error)}`;
    return [finding("settings", "warning", problem, "Mend it to have it taken over.")];
  }
  const own = await userSettings(folders);
  const taken: string[] = [];
  const findings: Finding[] = [];
  for (const key of SHARED_KEYS.filter((key) => (old[key] ?? "") !== "" && !(key in own))) {
    let value: Settings[typeof key];
    try {
      value = checkSetting(key, old[key], path);
      if (key === "ollama_url") {
        value = parseAddress(String(value), `${path}: ${key}`);
        if (!isLoopback(new URL(value).hostname) && !settings.allow_remote) {
          throw new Error(
            `${path}: ${key} names ${value}, beyond this machine, which needs allow_remote: true`,
          );
        }
      }
    } catch (error) {
      findings.push(finding("settings", "warning", `${messageOf(error)}, so it was left out`));
      continue;
    }
    if (value === SETTINGS[key].default || sources[key] === join(folders.config, "config.json")) continue;
    const inForce = sources[key] === "default" ? value : settings[key];
    if (!dryRun) await remember(job, key, value);
    Object.assign(settings, { [key]: inForce });
    taken.push(key);
  }
  if (!dryRun) await updateFootprint(folders, (footprint) => footprint.tookOver = true);
  if (taken.length === 0) return findings;
  const detail = `${dryRun ? "take" : "took"} over ${taken.join(", ")} from ${path}`;
  return [finding("settings", dryRun ? "planned" : "ok", detail), ...findings];
}
