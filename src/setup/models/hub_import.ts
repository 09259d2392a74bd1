import { join } from "node:path";
import { LexError } from "../../core/errors.ts";
import type { Job } from "../../core/job.ts";
import { parseJson } from "../../core/json.ts";
import { formatBytes } from "../../core/units.ts";
import { installedName } from "../../model/choice/catalog.ts";
import { serverError } from "../../model/errors.ts";
import { conversionObstacle, createModel, uploadBlob } from "../../model/servers/ollama_library.ts";
import type { Endpoint } from "../../model/model.ts";
import { bytesHeld, download, fetchSmall, unreachable } from "../download.ts";
import { downloadsFolder } from "../footprint.ts";
import { diskAt, requireRoom } from "../../machine/disk.ts";
import type { DiskSpace } from "../../machine/hardware.ts";
import {
  type HubFile,
  type HubName,
  parseHubName,
  selectFiles,
  type Selection,
  totalSize,
} from "./hub_files.ts";

/** The hub is the last resort, so it is given longer than a host that has a fallback. */
const LISTING_MS = 60_000;

export interface HubModel extends Selection {
  tag: string;
  repository: string;
}

/** Gated models need the user's token. It goes to the hub alone: fetch drops it on a redirect to another host. */
const authorization = ({ env }: Job): Record<string, string> =>
  env.HF_TOKEN?.trim() ? { authorization: `Bearer ${env.HF_TOKEN.trim()}` } : {};

async function selectionIn(job: Job, name: HubName): Promise<Selection> {
  const hub = job.config.settings.hf_endpoint;
  const url = `${hub}/api/models/${name.repository}/tree/main`;
  const { status, text } = await fetchSmall(url, job.signal, { headers: authorization(job) }, LISTING_MS);
  if ([401, 403, 404].includes(status)) {
    const message = `${hub} does not serve ${name.repository} (HTTP ${status})`;
    throw serverError("model_missing", message, "Check the name. For a gated model, set HF_TOKEN.");
  }
  const listing = parseJson(text);
  if (!Array.isArray(listing)) throw unreachable(url, `HTTP ${status}, with no list of files`);
  return selectFiles(listing, name);
}

/** Makers publish their GGUF files as NAME-GGUF. Another owner's copy is for the user to choose. */
async function makersGguf(job: Job, name: HubName): Promise<Omit<HubModel, "tag"> | undefined> {
  const repository = `${name.repository}-GGUF`;
  const selection = await selectionIn(job, { ...name, repository }).catch((error) => {
    if (!(error instanceof LexError)) throw error;
  });
  return selection && !selection.quantize ? { repository, ...selection } : undefined;
}

async function requireConversion(
  job: Job,
  endpoint: Endpoint,
  repository: string,
  quantize: string,
): Promise<void> {
  const hub = job.config.settings.hf_endpoint;
  const url = `${hub}/${repository}/resolve/main/config.json`;
  const { status, text } = await fetchSmall(url, job.signal, { headers: authorization(job) }, LISTING_MS);
  if (status !== 200) throw unreachable(url, `HTTP ${status}`);
  const obstacle = await conversionObstacle(endpoint, text, quantize, job.signal);
  if (!obstacle) return;
  throw serverError(
    "model_missing",
    `${repository} has only safetensors, and this Ollama cannot convert them: ${obstacle}`,
    `Name a GGUF build of it. They are listed at ${hub}/models?other=base_model:quantized:${repository}`,
  );
}

/** Looks up what importing `hf:OWNER/NAME` would download. Throws if Ollama could not use it. */
export async function findHubModel(job: Job, endpoint: Endpoint, tag: string): Promise<HubModel> {
  const name = parseHubName(tag);
  const named = { tag, repository: name.repository };
  const own = await selectionIn(job, name).catch((error) => {
    // A quantisation that Ollama cannot make may be there ready-made.
    if (error instanceof LexError && error.status === "invalid") return error;
    throw error;
  });
  if (!(own instanceof LexError) && !own.quantize) return { ...named, ...own };
  const gguf = await makersGguf(job, name);
  if (gguf) return { tag, ...gguf };
  if (own instanceof LexError) throw own;
  await requireConversion(job, endpoint, name.repository, own.quantize!);
  return { ...named, ...own };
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
  for await (const { total: totalBytes, completed: completedBytes = 0 } of progress) {
    if (!totalBytes) continue;
    job.emit({ type: "transfer", name: "quantising", completedBytes, totalBytes, bytesPerSecond: 0 });
  }
  await Deno.remove(folder, { recursive: true });
}
