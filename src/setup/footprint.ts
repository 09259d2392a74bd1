import { join } from "node:path";
import type { Folders } from "../core/config/folders.ts";
import { saveSetting, userConfigPath } from "../core/config/load.ts";
import type { SettingKey, Settings } from "../core/config/settings.ts";
import { invalid } from "../core/errors.ts";
import { ifExists, writeAtomically } from "../core/files.ts";
import type { Job } from "../core/job.ts";
import { lock } from "../core/lock.ts";
import { decodeDocument } from "../core/text.ts";

/** What setup and switch have put on this machine, so that uninstall takes back just that. */
export interface Footprint {
  version: 1;
  /** Each value that was saved, and the user's own that it replaced. */
  settings: Partial<Record<SettingKey, { value: unknown; replaced?: unknown }>>;
  /** Of lex's folders and its configuration file, those that were not there before. */
  created: string[];
  models: string[];
  /** For an Ollama from brew or winget, the command that removes it. */
  removeOllamaWith?: string;
  /** The user has said that runs should stop for review where no sandbox works. */
  reviewChosen?: boolean;
  /** The settings of local-executor 0.1 are taken over once. */
  tookOver?: boolean;
}

export const footprintPath = (folders: Folders): string => join(folders.data, "setup.json");
export const toolFolder = (folders: Folders, name: string): string => join(folders.data, "tools", name);
export const downloadsFolder = (folders: Folders): string => join(folders.cache, "downloads");

export async function readFootprint(folders: Folders): Promise<Footprint> {
  const empty: Footprint = { version: 1, settings: {}, created: [], models: [] };
  const path = footprintPath(folders);
  const text = await ifExists(Deno.readTextFile(path));
  if (text === null) return empty;
  const saved = await new Response(text).json().catch(() => null);
  if (saved?.version === empty.version) return { ...empty, ...saved };
  throw invalid(`${path} is damaged, or from a newer lex`, "Upgrade lex, or delete that file.");
}

/** The caller holds `beginChanges`. */
export async function updateFootprint(
  folders: Folders,
  change: (footprint: Footprint) => void,
): Promise<void> {
  const footprint = await readFootprint(folders);
  change(footprint);
  await writeAtomically(footprintPath(folders), JSON.stringify(footprint, null, 2) + "\n");
}

export function lockSetup({ config, signal, emit }: Job): Promise<Disposable> {
  const onWait = (): void => emit({ type: "waiting", for: "another lex setup or switch to finish" });
  return lock(join(config.folders.cache, "locks", "setup"), signal, onWait);
}

/** Keeps a second setup out, and notes which of lex's places are new. */
export async function beginChanges(job: Job): Promise<Disposable> {
  const { folders } = job.config;
  const missing: string[] = [];
  for (const path of [userConfigPath(folders), folders.cache, folders.config, folders.data]) {
    if (!await ifExists(Deno.lstat(path))) missing.push(path);
  }
  using stack = new DisposableStack();
  stack.use(await lockSetup(job));
  await updateFootprint(
    folders,
    (footprint) => footprint.created = [...new Set([...footprint.created, ...missing])],
  );
  return stack.move();
}

/** The keys and values that stand in the user's own file. */
export async function userSettings(folders: Folders): Promise<Record<string, unknown>> {
  const path = userConfigPath(folders);
  const bytes = await ifExists(Deno.readFile(path));
  return bytes ? (await import("../core/yaml.ts")).parseMapping(decodeDocument(bytes), path).values : {};
}

/** Saves a setting in the user's file, and makes it hold for the rest of this job. */
export async function remember<K extends SettingKey>(job: Job, key: K, value: Settings[K]): Promise<void> {
  const { folders, settings } = job.config;
  settings[key] = value;
  const present = (await userSettings(folders))[key];
  if (present === value) return;
  await updateFootprint(folders, (footprint) => {
    const earlier = footprint.settings[key];
    footprint.settings[key] = {
      value,
      replaced: earlier && earlier.value === present ? earlier.replaced : present,
    };
  });
  await saveSetting(folders, [key], value);
}
