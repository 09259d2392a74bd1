import type { Job } from "../../core/job.ts";
import { findEndpoint } from "../../model/servers/endpoint.ts";
import { beginChanges, remember } from "../footprint.ts";
import { thisMachine } from "../machine.ts";
import { overriddenWarning } from "../overriding.ts";
import { type Adopted, adoptModel, checkTag } from "./adopt.ts";

/** Gets a model and makes it the default. One that fails to load is not saved. */
export async function switchModel(job: Job, tag: string, { measure = true } = {}): Promise<Adopted> {
  checkTag(tag);
  const endpoint = await findEndpoint(job);
  using _changes = await beginChanges(job);
  const adopted = await adoptModel(job, endpoint, tag, { hardware: await thisMachine(job), measure });
  await remember(job, "model", adopted.model);
  const message = overriddenWarning(job.config, "model");
  if (message) {
    adopted.warnings.push(message);
    job.emit({ type: "warning", message });
  }
  return adopted;
}
