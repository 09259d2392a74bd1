import { dirname } from "node:path";
import type { Folders } from "../core/config/folders.ts";
import { saveSetting, userConfigPath } from "../core/config/load.ts";
import { isSettingKey } from "../core/config/settings.ts";
import { ifExists, removeAll, removeIfEmpty } from "../core/files.ts";
import type { Job } from "../core/job.ts";
import { findEndpoint } from "../model/servers/endpoint.ts";
import { deleteModel } from "../model/servers/ollama_library.ts";
import { managedServer, serverFolder, stopServer } from "../model/servers/managed_server.ts";
import { type Finding, finding } from "./finding.ts";
import {
  downloadsFolder,
  type Footprint,
  footprintPath,
  lockSetup,
  readFootprint,
  toolFolder,
  userSettings,
} from "./footprint.ts";
import { uninstallHosts } from "./hosts/install.ts";

interface Removal {
  name: string;
  /** Completes "remove …". */
  what: string;
  perform(): Promise<unknown>;
}

async function folderRemovals(job: Job, { created }: Footprint): Promise<Removal[]> {
  const { folders } = job.config;
  const removals: Removal[] = [];
  const server = await managedServer(folders);
  if (server) {
    const perform = (): Promise<unknown> => stopServer(job).then(() => removeAll(serverFolder(folders)));
    removals.push({ name: "server", what: `the Ollama server that lex started at ${server.url}`, perform });
  }
  const tools = ["ollama", "ollama.partial", "bubblewrap"].map((name) => toolFolder(folders, name));
  for (const path of [...tools, created.includes(folders.cache) ? folders.cache : downloadsFolder(folders)]) {
    if (!await ifExists(Deno.lstat(path))) continue;
    removals.push({ name: "files", what: path, perform: () => removeAll(path) });
  }
  return removals;
}

/** A value that the user has changed since is theirs, and stays. */
async function settingRemovals(folders: Folders, { settings }: Footprint): Promise<Removal[]> {
  const present = await userSettings(folders);
  return Object.entries(settings).flatMap(([key, { value, replaced }]) => {
    if (!isSettingKey(key) || present[key] !== value) return [];
    const what = `${key}: ${value} from ${userConfigPath(folders)}${
      replaced ? `, putting back ${replaced}` : ""
    }`;
    return [{ name: "settings", what, perform: () => saveSetting(folders, [key], replaced ?? undefined) }];
  });
}

/** Removes the record, and then whatever setup made that is now empty. */
async function tidy(folders: Folders, { created }: Footprint): Promise<void> {
  await removeAll(footprintPath(folders));
  const file = userConfigPath(folders);
  const text = await ifExists(Deno.readTextFile(file));
  if (created.includes(file) && /^version: \d+\s*$/.test(text ?? "")) await Deno.remove(file);
  if (created.includes(folders.cache)) await removeAll(folders.cache);
  await removeIfEmpty(dirname(toolFolder(folders, "ollama")));
  for (const folder of [folders.config, folders.data]) {
    if (created.includes(folder)) await removeIfEmpty(folder);
  }
}

/** Takes back what setup and switch wrote. Chats, runs and the user's own settings stay, and models unless asked. */
export async function uninstall(job: Job, { dryRun = false, models = false } = {}): Promise<Finding[]> {
  const { folders } = job.config;
  const footprint = await readFootprint(folders);
  const wasSetUp = await ifExists(Deno.stat(footprintPath(folders)));
  // Waits for a setup that is under way. The lock cannot be kept, since its folder is among those to go.
  if (wasSetUp && !dryRun) (await lockSetup(job))[Symbol.dispose]();
  const modelRemovals = (models ? footprint.models : []).map((name): Removal => ({
    name: "models",
    what: name,
    perform: async () => deleteModel(await findEndpoint(job), name, job.signal),
  }));
  const removals = [
    ...modelRemovals,
    ...await settingRemovals(folders, footprint),
    ...await folderRemovals(job, footprint),
  ];

  const row = (name: string, what: string): Finding =>
    finding(name, dryRun ? "planned" : "ok", `${dryRun ? "remove" : "removed"} ${what}`);
  const findings = (await uninstallHosts(job, { dryRun })).flatMap(({ name, changed, summary, warnings }) => [
    ...changed ? [row("agents", `from ${name}: ${summary}`)] : [],
    ...warnings.map((warning) => finding("agents", "warning", warning)),
  ]);
  for (const { name, what, perform } of removals) {
    if (!dryRun) await perform();
    findings.push(row(name, what));
  }
  if (!dryRun) await tidy(folders, footprint);
  const kept = (name: string, unless: string): Finding =>
    finding(name, "skipped", `kept, unless you ${unless}`);
  if (!models && footprint.models.length > 0) {
    findings.push(
      kept("models", `use ${dryRun ? "--models" : "`ollama rm`"}: ${footprint.models.join(", ")}`),
    );
  }
  if (footprint.removeOllamaWith) findings.push(kept("ollama", `run \`${footprint.removeOllamaWith}\``));
  return findings;
}
