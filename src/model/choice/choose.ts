import { invalid, type LexError } from "../../core/errors.ts";
import type { Job } from "../../core/job.ts";
import { byPreference } from "./catalog.ts";
import { findEndpoint, runsHere } from "../servers/endpoint.ts";
import { hasCode, serverError, serverName } from "../errors.ts";
import { canChat, describeModel, listModels } from "../servers/registry.ts";
import type { Endpoint, Model, ModelInfo } from "../model.ts";
import { isCloudName, loadModel } from "../servers/ollama.ts";

export interface Choice {
  model: Model;
  warnings: string[];
}

const cloudRefused = (name: string): LexError =>
  invalid(`${name} is a cloud model, and lex keeps your code local`, "Choose a local one from `lex models`.");

export function refuseCloudName(name: string): void {
  if (isCloudName(name)) throw cloudRefused(name);
}

/** The settings for talking to a model that the server has described. */
export function modelFrom(
  { config: { settings } }: Pick<Job, "config">,
  endpoint: Endpoint,
  info: ModelInfo,
): Model {
  if (info.cloud) throw cloudRefused(info.name);
  if (!canChat(info)) throw invalid(`${info.name} cannot chat`, "Choose a model from `lex models`.");
  const mayThink = endpoint.api === "openai" || info.capabilities.includes("thinking");
  // gpt-oss always thinks, and takes only a level.
  const levelOnly = typeof settings.think === "boolean" && /gpt-oss/i.test(info.name);
  return {
    endpoint,
    name: info.name,
    capabilities: info.capabilities,
    contextTokens: Math.min(settings.num_ctx, info.contextTokens ?? Infinity),
    temperature: settings.temperature,
    think: mayThink && (levelOnly ? (settings.think ? "medium" : "low") : settings.think),
    keepAlive: settings.keep_alive,
    timeoutSeconds: settings.timeout_seconds,
  };
}

/** Exactly this model, with no fallback. */
export async function modelNamed(job: Job, endpoint: Endpoint, name: string): Promise<Model> {
  refuseCloudName(name);
  return modelFrom(job, endpoint, await describeModel(endpoint, name, job.signal));
}

async function bestInstalled(job: Job, endpoint: Endpoint): Promise<string> {
  const usable = (await listModels(endpoint, job.signal)).filter(canChat);
  const memoryBytes = runsHere(endpoint) ? Deno.systemMemoryInfo().total : Infinity;
  const best = byPreference(usable, ({ sizeBytes }) => sizeBytes < memoryBytes)[0];
  if (best) return best.name;
  throw serverError(
    "model_missing",
    `${serverName(endpoint)} has no local model that can chat`,
    "Run `lex setup`.",
  );
}

/** Turns to `fallback_model` when `error` says that the main one is missing or will not load. */
async function fallBack(
  job: Job,
  endpoint: Endpoint,
  main: string | undefined,
  error: unknown,
): Promise<Choice> {
  const fallback = job.config.settings.fallback_model;
  if (!fallback || fallback === main || !hasCode(error, "model_missing", "model_unloadable")) throw error;
  const model = await modelNamed(job, endpoint, fallback).catch((second) => {
    throw hasCode(second, "model_missing") ? error : second;
  });
  const why = error.code === "model_missing" ? "is not installed" : "will not load";
  return { model, warnings: [`${main} ${why}, so the fallback model ${fallback} was used.`] };
}

/** The model `tag`, else the configured one, else the best installed. */
export async function chooseModel(job: Job, tag = job.config.settings.model): Promise<Choice> {
  if (tag) refuseCloudName(tag);
  const endpoint = await findEndpoint(job);
  try {
    return {
      model: await modelNamed(job, endpoint, tag ?? await bestInstalled(job, endpoint)),
      warnings: [],
    };
  } catch (error) {
    return await fallBack(job, endpoint, tag, error);
  }
}

/** Loads the chosen model, or the fallback when that fails, and returns the one that is now in memory. */
export async function loadChoice(job: Job, choice: Choice): Promise<Choice> {
  try {
    await loadModel(choice.model, job.signal);
    return choice;
  } catch (error) {
    const second = await fallBack(job, choice.model.endpoint, choice.model.name, error);
    await loadModel(second.model, job.signal);
    return second;
  }
}
