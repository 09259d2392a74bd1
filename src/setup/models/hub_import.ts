import { join } from "node:path";
import { LexError } from "../../core/errors.ts";
import type { Job } from "../../core/job.ts";
import { formatBytes } from "../../core/units.ts";
import { installedName } from "../../model/choice/catalog.ts";
import { serverError } from "../../model/errors.ts";
import { createModel, uploadBlob } from "../../model/servers/ollama_library.ts";
import type { Endpoint } from "../../model/model.ts";
import { bytesHeld, download, fetchSmall, unreachable } from "../download.ts";
import { downloadsFolder } from "../footprint.ts";
import { diskAt, requireRoom } from "../../machine/disk.ts";
import type { DiskSpace } from "../../machine/hardware.ts";
import { type HubFile, parseHubName, selectFiles, type Selection, totalSize } from "./hub_files.ts";

/** The hub is the last resort, so it is given longer than a host that has a fallback. */
const LISTING_MS = 60_000;

export interface HubModel extends Selection {
  tag: string;
  repository: string;
}

/** Gated models need the user's token. It goes to the hub alone: fetch drops it on a redirect to another host. */
const authorization = ({ env }: Job): Record<string, string> =>
  env.HF_TOKEN?.trim() ? { authorization: `Bearer ${env.HF_TOKEN.trim()}` } : {};

/** Looks up what importing `hf:OWNER/NAME` would download. */
export async function findHubModel(job: Job, tag: string): Promise<HubModel> {
  const name = parseHubName(tag);
  const hub = job.config.settings.hf_endpoint;
  const url = `${hub}/api/models/${name.repository}/tree/main`;
  const { status, text } = await fetchSmall(url, job.signal, { headers: authorization(job) }, LISTING_MS);
  if ([401, 403, 404].includes(status)) {
    const message = `${hub} does not serve ${name.repository} (HTTP ${status})`;
    throw serverError("model_missing", message, "Check the name. For a gated model, set HF_TOKEN.");
  }
  const listing = await new Response(text).json().catch(() => null);
  if (!Array.isArray(listing)) throw unreachable(url, `HTTP ${status}, with no list of files`);
  return { tag, repository: name.repository, ...selectFiles(listing, name) };
}

/** Downloads the model's files and has Ollama convert them. `disk` is where Ollama keeps models, if it is here. */
export async function importHubModel(
  job: Job,
  endpoint: Endpoint,
  { tag, repository, files, quantize, modelBytes }: HubModel,
  disk: DiskSpace | undefined,
): Promise<void> {
  const folder = join(downloadsFolder(job.config.folders), repository.replace("/", "--"));
  const pathOf = (file: HubFile): string =>
    join(folder, `${file.oid?.replace(/\W/g, "").slice(0, 12)}-${file.path}`);
  const size = totalSize(files);
  let held = 0;
  for (const file of files) held += await bytesHeld(pathOf(file));
  requireRoom(await diskAt(folder), size - held, repository);
  // The download, Ollama's copy of it and, on the way to a quantised model, a 16-bit one.
  requireRoom(disk, 2 * size - held + (quantize ? size + modelBytes : 0), `Importing ${repository}`);

  const verb = held > 0 ? "Resuming the download of" : "Downloading";
  job.emit({ type: "setup_step", message: `${verb} ${repository} (${formatBytes(size)})` });
  const base = `${job.config.settings.hf_endpoint}/${repository}/resolve/main`;
  const headers = authorization(job);
  const fetched = await Array.fromAsync(files, async (file) => {
    const wanted = { url: `${base}/${file.path}`, path: pathOf(file), name: file.path, headers };
    return { ...wanted, sha256: await download(job, { ...wanted, sha256: file.lfs?.oid }) };
  });

  const name = installedName(tag);
  job.emit({ type: "setup_step", message: `Importing it into Ollama${quantize ? ` as ${quantize}` : ""}` });
  for (const { path, sha256 } of fetched) await uploadBlob(endpoint, path, sha256, job.signal);
  const progress = createModel(endpoint, { name, files: fetched, quantize }, job.signal);
  try {
    for await (const { total: totalBytes, completed: completedBytes = 0 } of progress) {
      if (!totalBytes) continue;
      job.emit({ type: "transfer", name: "quantising", completedBytes, totalBytes, bytesPerSecond: 0 });
    }
  } catch (error) {
    if (!(error instanceof LexError) || !/architecture/i.test(error.message)) throw error;
    await Deno.remove(folder, { recursive: true });
    throw serverError(
      undefined,
      error.message,
      "Import a GGUF build of this model instead, or upgrade Ollama.",
    );
  }
  await Deno.remove(folder, { recursive: true });
}
