import { invalid, type LexError } from "../../core/errors.ts";
import type { Job } from "../../core/job.ts";
import { loadModel } from "../chat.ts";
import { hasCode, serverError } from "../errors.ts";
import type { Endpoint, Model, ModelInfo } from "../model.ts";
import { findEndpoint } from "../servers/endpoint.ts";
import { serverName } from "../servers/failures.ts";
import { isCloudName } from "../servers/ollama.ts";
import { apiOf, canChat, describeModel } from "../servers/registry.ts";
import { sameModel } from "./catalog.ts";
import { type Contender, contenders, type Need, wishesOf } from "./order.ts";

export interface Choice {
  model: Model;
  reason: string;
  /** One for each model that was passed over on the way here. */
  warnings: string[];
  /** The next choice, if `error` says that this model is missing or will not load. With none left, throws it. */
  instead(error: unknown): Promise<Choice>;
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
  const mayThink = apiOf(endpoint).anyModelMayThink ?? info.capabilities.includes("thinking");
  // gpt-oss always thinks, and takes only a level.
  const levelOnly = typeof settings.think === "boolean" && /gpt-oss/i.test(info.name);
  return {
    endpoint,
    name: info.name,
    capabilities: info.capabilities,
    parameters: info.parameters,
    slots: info.slots,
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

/** The one chooser: every command that uses or names a model gets it here. */
export async function chooseModel(job: Job, need: Need = {}): Promise<Choice> {
  wishesOf(job, need).forEach(refuseCloudName);
  const endpoint = await findEndpoint(job);
  const queue = contenders(job, endpoint, need);
  const tried: string[] = [];

  async function next(passed: Contender[], cause?: LexError): Promise<Choice> {
    const { done, value } = await queue.next();
    if (done) {
      const message = `${serverName(endpoint)} has no local model that can chat`;
      throw cause ?? serverError("model_missing", message, "Run `lex setup`.");
    }
    const { name, reason, obstacle } = value;
    if (tried.some((tag) => sameModel(tag, name))) return next(passed, cause);
    if (obstacle) return next([...passed, value], cause);
    tried.push(name);
    const passOver = async (error: unknown, earlier: Contender[] = [], first?: LexError): Promise<Choice> => {
      if (!hasCode(error, "model_missing", "model_unloadable")) throw error;
      const obstacle = error.code === "model_missing" ? "is not installed" : "will not load";
      return await next([...earlier, { ...value, obstacle }], first ?? error);
    };
    const used = name === job.config.settings.fallback_model ? `the fallback model ${name}` : name;
    const warnings = passed.filter((other) => !sameModel(other.name, name))
      .map((other) => `${other.name} ${other.obstacle}, so ${used} is used.`);
    return await modelNamed(job, endpoint, name).then(
      (model) => ({ model, reason, warnings, instead: (error) => passOver(error) }),
      (error) => passOver(error, passed, cause),
    );
  }
  return await next([]);
}

/** Loads the chosen model, or the next when that fails, and returns the one that is now in memory. */
export const loadChoice = (choice: Choice, signal: AbortSignal): Promise<Choice> =>
  loadModel(choice.model, signal).then(
    (model) => model === choice.model ? choice : { ...choice, model },
    async (error) => loadChoice(await choice.instead(error), signal),
  );
