import type { Mode } from "../../core/config/agent_settings.ts";
import type { Job } from "../../core/job.ts";
import { byPreference, sameModel } from "./catalog.ts";
import { chooseModel, modelFrom, modelNamed, refuseCloudName } from "./choose.ts";
import { findEndpoint, runsHere } from "../servers/endpoint.ts";
import { getJson } from "../servers/http.ts";
import { canChat, listModels } from "../servers/registry.ts";
import type { Endpoint, Model, ModelInfo } from "../model.ts";
import { unloadModel } from "../servers/ollama.ts";
import { detectHardware } from "../../machine/detect.ts";
import type { Hardware } from "../../machine/hardware.ts";
import { isBrisk, place, type Placement, shapeOf } from "./fit.ts";

const HARD_WORDS =
  /\b(refactor|redesign|architect|debug|migrat|optimi[sz]|concurren|race|deadlock|security|review)/i;
const HARD_TASK_CHARS = 600;

export interface Need {
  mode: Mode;
  task: string;
  /** Used whatever its size, with no fallback. */
  pinned?: string;
  /** The model of the turn before. */
  previous?: string;
}

export interface Route {
  model: Model;
  reason: string;
}

export interface Choices {
  installed: readonly ModelInfo[];
  /** The tags that the settings name for this mode, in order. */
  named: readonly string[];
  /** The tags that are in memory now. */
  loaded: readonly string[];
  /** Undefined where the server's machine is not this one. */
  placeOf(info: ModelInfo): Placement | undefined;
}

/** Every installed model, in the order to try them. What does not fit the memory comes last, even when named. */
export function orderModels(
  { mode, task }: Need,
  { installed, named, loaded, placeOf }: Choices,
): { info: ModelInfo; reason: string }[] {
  const fits = (info: ModelInfo): boolean => placeOf(info)?.fit !== "too_big";
  const brisk = (info: ModelInfo): boolean =>
    isBrisk(placeOf(info) ?? { fit: "gpu", needBytes: 0, tokensPerSecond: Infinity });
  const hard = mode === "plan" || HARD_WORDS.test(task) || task.length > HARD_TASK_CHARS;
  const best = byPreference(installed, fits);
  const withTools = best.filter((info) => fits(info) && info.capabilities.includes("tools"));
  const isLoaded = (info: ModelInfo): boolean => loaded.some((tag) => sameModel(tag, info.name));
  const groups: [reason: string, models: ModelInfo[]][] = [
    [
      "named in your settings",
      named.flatMap((tag) => best.filter((info) => sameModel(tag, info.name) && fits(info))),
    ],
    ["already loaded, and the question is short", mode === "ask" && !hard ? withTools.filter(isLoaded) : []],
    ["the strongest with tools that runs briskly", hard ? [] : withTools.filter(brisk)],
    ["the strongest with tools that fits", withTools],
    ["the strongest that fits", best.filter(fits)],
    ["the smallest, since none fits the memory", best],
  ];
  const all = groups.flatMap(([reason, models]) => models.map((info) => ({ info, reason })));
  return all.filter(({ info }, index) => all.findIndex((other) => other.info === info) === index);
}

/** Chooses among the installed models, and keeps two from crowding the memory. */
export class Router {
  #hardware: Promise<Hardware> | undefined;

  /** The models to try, best first; never none. */
  async routes(job: Job, need: Need): Promise<Route[]> {
    if (need.pinned !== undefined) {
      refuseCloudName(need.pinned);
      return [{ model: await modelNamed(job, await findEndpoint(job), need.pinned), reason: "pinned" }];
    }
    const { routes, model, fallback_model } = job.config.settings;
    const wanted = [...routes[need.mode] ?? [], ...model ? [model] : []];
    wanted.forEach(refuseCloudName);
    const endpoint = await findEndpoint(job);
    const installed = (await listModels(endpoint, job.signal)).filter(canChat);
    if (installed.length === 0) return [{ model: (await chooseModel(job)).model, reason: "the only one" }];
    const hardware = installed.length > 1 ? await this.#hardwareOf(job, endpoint) : undefined;
    const ordered = orderModels(need, {
      installed,
      named: wanted.length > 0 && fallback_model ? [...wanted, fallback_model] : wanted,
      loaded: installed.length > 1 ? await loadedModels(job, endpoint, need.previous) : [],
      placeOf: ({ name, sizeBytes }) =>
        hardware && place(shapeOf(name, sizeBytes), hardware, job.config.settings.num_ctx),
    });
    const [first] = wanted;
    const chosen = ordered[0]!.info.name;
    if (first && !sameModel(first, chosen)) {
      const why = installed.some(({ name }) => sameModel(name, first))
        ? "does not fit the memory"
        : "is not installed";
      job.emit({ type: "warning", message: `${first} ${why}, so ${chosen} is used.` });
    }
    return ordered.map(({ info, reason }) => ({
      model: modelFrom(job, endpoint, info),
      reason: installed.length === 1 ? "the only one installed" : reason,
    }));
  }

  /** Unloads each other model that would push this one off the GPU, or out of memory. */
  async makeRoom(job: Job, { endpoint, name }: Model, previous?: string): Promise<void> {
    const others = (await loadedModels(job, endpoint, previous)).filter((tag) => !sameModel(tag, name));
    const hardware = others.length > 0 ? await this.#hardwareOf(job, endpoint) : undefined;
    if (!hardware) return;
    const sizes = (await listModels(endpoint, job.signal)).filter(canChat);
    const shape = (tag: string): ReturnType<typeof shapeOf> =>
      shapeOf(tag, sizes.find((info) => sameModel(info.name, tag))?.sizeBytes ?? 0);
    const { num_ctx } = job.config.settings;
    const alone = place(shape(name), hardware, num_ctx).fit;
    for (const other of others.filter((tag) => sizes.some((info) => sameModel(info.name, tag)))) {
      const sizeGb = shape(name).sizeGb + place(shape(other), hardware, num_ctx).needBytes / 1e9;
      const together = place({ ...shape(name), sizeGb }, hardware, num_ctx).fit;
      if (together !== alone || !["gpu", "cpu"].includes(together)) {
        await unloadModel(endpoint, other, job.signal);
      }
    }
  }

  #hardwareOf(job: Job, endpoint: Endpoint): Promise<Hardware> | undefined {
    if (endpoint.api !== "ollama" || !runsHere(endpoint)) return undefined;
    return this.#hardware ??= detectHardware(job.env);
  }
}

async function loadedModels(job: Job, endpoint: Endpoint, previous?: string): Promise<string[]> {
  if (endpoint.api !== "ollama") return [];
  const answer = await getJson<{ models?: { name: string }[] }>(endpoint, "/api/ps", job.signal).catch(() =>
    undefined
  );
  return [...new Set([...previous ? [previous] : [], ...answer?.models?.map(({ name }) => name) ?? []])];
}
