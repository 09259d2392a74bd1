import type { Job } from "../../core/job.ts";
import type { Hardware } from "../../machine/hardware.ts";
import { catalogEntry } from "../../model/choice/catalog.ts";
import { fitWarning, place, shapeOf } from "../../model/choice/fit.ts";
import { usesThisMemory } from "../../model/choice/room.ts";
import type { Endpoint, ModelInfo } from "../../model/model.ts";
import { apiOf } from "../../model/servers/registry.ts";

/** What may go wrong with a model here: too little memory, or too old a server. `info` is given once it is installed. */
export async function modelWarnings(
  job: Job,
  endpoint: Endpoint,
  hardware: Hardware,
  tag: string,
  info?: ModelInfo,
): Promise<string[]> {
  const tight = usesThisMemory(endpoint) && (info || catalogEntry(tag)) &&
    fitWarning(
      tag,
      place(shapeOf(info ?? { name: tag, sizeBytes: 0 }), hardware, job.config.settings.num_ctx),
    );
  return [
    ...tight ? [tight] : [],
    ...await apiOf(endpoint).cautions?.(endpoint, tag, job.signal, info) ?? [],
  ];
}
