import { invalid } from "../../core/errors.ts";
import type { Job } from "../../core/job.ts";
import { formatBytes } from "../../core/units.ts";
import { catalogEntry, installedName, isHuggingFace } from "../../model/choice/catalog.ts";
import { runsHere } from "../../model/servers/endpoint.ts";
import { hasCode } from "../../model/errors.ts";
import { apiOf, describeModel } from "../../model/servers/registry.ts";
import type { Endpoint, ModelInfo } from "../../model/model.ts";
import { updateFootprint } from "../footprint.ts";
import { requireRoom } from "../../machine/disk.ts";
import type { DiskSpace, Hardware } from "../../machine/hardware.ts";
import { transferMeter } from "../transfer_meter.ts";
import { totalSize } from "./hub_files.ts";
import { findHubModel, importHubModel } from "./hub_import.ts";

export const installedModel = (job: Job, endpoint: Endpoint, tag: string): Promise<ModelInfo | undefined> =>
  describeModel(endpoint, tag, job.signal).catch((error) => {
    if (hasCode(error, "model_missing") && apiOf(endpoint).pull) return undefined;
    throw error;
  });

/** The size is known, and the disk checked, as soon as Ollama names a layer. */
async function pull(job: Job, endpoint: Endpoint, tag: string, disk: DiskSpace | undefined): Promise<void> {
  const show = transferMeter(job.emit, tag);
  const layers = new Map<string, { total: number; completed: number; heldAtFirst: number }>();
  const sum = (field: "total" | "completed" | "heldAtFirst"): number =>
    layers.values().reduce((bytes, layer) => bytes + layer[field], 0);
  const lines = apiOf(endpoint).pull?.(endpoint, tag, job.config.settings.ollama_library_url, job.signal);
  for await (const { digest, total, completed = 0 } of lines ?? []) {
    if (!digest || !total) continue;
    const known = layers.get(digest);
    layers.set(digest, { total, completed, heldAtFirst: known?.heldAtFirst ?? completed });
    if (!known) requireRoom(disk, sum("total") - sum("heldAtFirst"), tag);
    if (!known && layers.size === 1) {
      job.emit({ type: "setup_step", message: `Pulling ${tag} (${formatBytes(total)})` });
    }
    show(sum("completed"), sum("total"));
  }
}

/** Pulls a model, or imports one named `hf:OWNER/NAME`. `agree` is asked first, with the size where it is known. */
export async function obtainModel(
  job: Job,
  endpoint: Endpoint,
  wanted: string,
  { hardware, agree }: { hardware: Hardware; agree?: (question: string) => Promise<boolean> },
): Promise<ModelInfo> {
  const entry = catalogEntry(wanted);
  const tag = entry?.tag ?? wanted;
  const disk = runsHere(endpoint) ? hardware.disk : undefined;
  const hubModel = isHuggingFace(tag) ? await findHubModel(job, endpoint, tag) : undefined;
  const bytes = hubModel ? totalSize(hubModel.files) : entry && entry.sizeGb * 1e9;
  if (agree && !await agree(`Download ${tag}${bytes ? ` (${formatBytes(bytes)})` : ""}?`)) {
    throw invalid(`${tag} was not downloaded`, "Choose another with `lex setup --model TAG`.");
  }
  if (hubModel) await importHubModel(job, endpoint, hubModel, disk);
  else await pull(job, endpoint, tag, disk);
  const name = installedName(tag);
  await updateFootprint(
    job.config.folders,
    (footprint) => footprint.models = [...new Set([...footprint.models, name])],
  );
  return await describeModel(endpoint, name, job.signal);
}
