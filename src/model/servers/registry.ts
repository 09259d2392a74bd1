import { installedName } from "../choice/catalog.ts";
import type { Api, Endpoint, ModelInfo } from "../model.ts";
import { llamaSwap } from "./llama_swap.ts";
import { ollama } from "./ollama.ts";
import { openai } from "./openai.ts";

/** Every kind of server. The `server` setting names the first that identifies it, or else `openai`. */
export const APIS: Record<string, Api> = { ollama, "llama-swap": llamaSwap, openai };

export const apiOf = (endpoint: Endpoint): Api => APIS[endpoint.api]!;

export const listModels = (endpoint: Endpoint, signal?: AbortSignal): Promise<ModelInfo[]> =>
  apiOf(endpoint).listModels(endpoint, signal);

/** Takes `hf:OWNER/NAME` too, and gives the name that the server knows. Throws `model_missing` when the server does not have it. */
export const describeModel = (endpoint: Endpoint, name: string, signal?: AbortSignal): Promise<ModelInfo> =>
  apiOf(endpoint).describeModel(endpoint, installedName(name), signal);

export const unloadModel = async (endpoint: Endpoint, name: string, signal?: AbortSignal): Promise<unknown> =>
  await apiOf(endpoint).unload?.(endpoint, name, signal);

export const canChat = (info: ModelInfo): boolean => !info.cloud && info.capabilities.includes("completion");

export const chatModels = async (endpoint: Endpoint, signal?: AbortSignal): Promise<ModelInfo[]> =>
  (await listModels(endpoint, signal)).filter(canChat);
