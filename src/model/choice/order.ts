import type { Mode } from "../../core/config/agent_settings.ts";
import type { Job } from "../../core/job.ts";
import type { Endpoint, ModelInfo } from "../model.ts";
import { chatModels } from "../servers/registry.ts";
import { byPreference, catalogEntry, sameModel } from "./catalog.ts";
import { isBrisk, place, type Placement, shapeOf } from "./fit.ts";
import { hardwareOf, loadedNames } from "./room.ts";

export interface Need {
  /** Used whatever its size, with no fallback. */
  pinned?: string;
  /** A packet's model. It stands in for the configured one, but not for the flag's or the environment's. */
  model?: string;
  /** Set by the agent and the chat, which follow `routes` and go on to any installed model. */
  mode?: Mode;
  /** The model of the turn before. */
  previous?: string;
}

export interface Contender {
  name: string;
  reason: string;
  /** Why it is passed over. Completes "NAME …". */
  obstacle?: string;
}

export interface Stock {
  installed: readonly ModelInfo[];
  /** The tags that are in memory now. */
  loaded: readonly string[];
  /** Undefined where this machine's memory says nothing. */
  placeOf(info: ModelInfo): Placement | undefined;
}

const NAMED = "named in your settings";

const routesOf = ({ config }: Job, { mode }: Need): string[] => (mode && config.settings.routes[mode]) ?? [];

const mainOf = ({ config: { settings, sources } }: Job, { model }: Need): string | undefined =>
  ["flag", "LEX_MODEL"].includes(sources.model) ? settings.model : model ?? settings.model;

/** The tags that are asked for by name. */
export const wishesOf = (job: Job, need: Need): string[] =>
  need.pinned !== undefined ? [need.pinned] : routesOf(job, need).concat(mainOf(job, need) ?? []);

/** Every installed model, best first. */
export function orderModels({ installed, loaded, placeOf }: Stock, mode: Mode = "build"): Contender[] {
  const fits = (info: ModelInfo): boolean => placeOf(info)?.fit !== "too_big";
  const brisk = (info: ModelInfo): boolean => [placeOf(info)].every((at) => !at || isBrisk(at));
  const isLoaded = ({ name }: ModelInfo): boolean => loaded.some((tag) => sameModel(tag, name));
  const best = byPreference(installed, fits);
  const able = best.filter((info) =>
    fits(info) && info.capabilities.includes("tools") && !catalogEntry(info.name)?.lastResort
  );
  const groups = Object.entries({
    "already loaded": mode === "ask" ? able.filter(isLoaded) : [],
    "the strongest with tools that runs briskly": mode === "plan" ? [] : able.filter(brisk),
    "the strongest with tools that fits": able,
    "the strongest that fits": best.filter(fits),
    "the smallest, since none fits the memory": best,
  });
  return [...new Set(groups.flatMap(([, models]) => models))].map((info) => ({
    name: info.name,
    reason: best.length === 1 ? "the only one installed" : groups.find(([, all]) => all.includes(info))![0],
  }));
}

async function takeStock(job: Job, endpoint: Endpoint, { mode, previous }: Need): Promise<Stock> {
  const installed = await chatModels(endpoint, job.signal);
  const hardware = installed.length > 1 ? await hardwareOf(job, endpoint) : undefined;
  return {
    installed,
    loaded: installed.length > 1 && mode === "ask" ? await loadedNames(job, endpoint, previous) : [],
    placeOf: (info) => hardware && place(shapeOf(info), hardware, job.config.settings.num_ctx),
  };
}

/** The models to try, in order and with repeats. While `model` works, neither the rest nor the hardware is looked at. */
export async function* contenders(job: Job, endpoint: Endpoint, need: Need): AsyncGenerator<Contender> {
  if (need.pinned !== undefined) return yield { name: need.pinned, reason: "pinned" };
  let taken: Promise<Stock> | undefined;
  const stock = (): Promise<Stock> => taken ??= takeStock(job, endpoint, need);
  for (const name of routesOf(job, need)) {
    const { installed, placeOf } = await stock();
    const info = installed.find((info) => sameModel(info.name, name));
    const tooBig = info && placeOf(info)?.fit === "too_big" ? "does not fit the memory" : undefined;
    yield { name: info?.name ?? name, reason: NAMED, obstacle: info ? tooBig : "is not installed" };
  }
  const main = mainOf(job, need);
  if (main) yield { name: main, reason: NAMED };
  if (wishesOf(job, need).length === 0) yield* orderModels(await stock(), need.mode).slice(0, 1);
  const { fallback_model } = job.config.settings;
  if (fallback_model) yield { name: fallback_model, reason: NAMED };
  if (need.mode) yield* orderModels(await stock(), need.mode);
}
