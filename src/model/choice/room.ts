import type { Job } from "../../core/job.ts";
import { detectHardware } from "../../machine/detect.ts";
import type { Hardware } from "../../machine/hardware.ts";
import type { Endpoint, Model } from "../model.ts";
import { runsHere } from "../servers/endpoint.ts";
import { apiOf, chatModels, unloadModel } from "../servers/registry.ts";
import { sameModel } from "./catalog.ts";
import { place, shapeOf } from "./fit.ts";

/** Detection starts programs, which is too slow for every turn of a chat. */
const detected = new WeakMap<Job["env"], Promise<Hardware>>();

/** Whether a model that the server is asked for has yet to find room on this machine. */
export const usesThisMemory = (endpoint: Endpoint): boolean =>
  apiOf(endpoint).loaded !== undefined && runsHere(endpoint);

export function hardwareOf({ env }: Job, endpoint: Endpoint): Promise<Hardware> | undefined {
  if (!usesThisMemory(endpoint)) return undefined;
  if (!detected.has(env)) detected.set(env, detectHardware(env));
  return detected.get(env);
}

export async function loadedNames(job: Job, endpoint: Endpoint, previous?: string): Promise<string[]> {
  const loaded = await apiOf(endpoint).loaded?.(endpoint, job.signal).catch(() => []);
  return loaded?.map(({ name }) => name).concat(previous ?? []) ?? [];
}

/** Unloads each other model that would push this one off the GPU, or out of memory. */
export async function makeRoom(job: Job, { endpoint, name }: Model, previous?: string): Promise<void> {
  const others = (await loadedNames(job, endpoint, previous)).filter((tag) => !sameModel(tag, name));
  const hardware = others.length > 0 && await hardwareOf(job, endpoint);
  if (!hardware) return;
  const installed = await chatModels(endpoint, job.signal);
  const shape = shapeOf(installed.find((info) => sameModel(info.name, name)) ?? { name, sizeBytes: 0 });
  const { num_ctx } = job.config.settings;
  const alone = place(shape, hardware, num_ctx).fit;
  for (const other of installed.filter((info) => others.some((tag) => sameModel(info.name, tag)))) {
    const sizeGb = shape.sizeGb + place(shapeOf(other), hardware, num_ctx).needBytes / 1e9;
    const together = place({ ...shape, sizeGb }, hardware, num_ctx).fit;
    if (together !== alone || !["gpu", "cpu"].includes(together)) {
      await unloadModel(endpoint, other.name, job.signal);
    }
  }
}
