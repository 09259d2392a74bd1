import { installedName } from "../choice/catalog.ts";
import type { Api, Endpoint, ModelInfo } from "../model.ts";
import { ollama } from "./ollama.ts";
import { openai } from "./openai.ts";

export const apiOf = (endpoint: Endpoint): Api => ({ ollama, openai })[endpoint.api];

export const listModels = (endpoint: Endpoint, signal?: AbortSignal): Promise<ModelInfo[]> =>
  apiOf(endpoint).listModels(endpoint, signal);

/** Takes `hf:OWNER/NAME` too, and gives the name that the server knows. Throws `model_missing` when the server does not have it. */
export const describeModel = (endpoint: Endpoint, name: string, signal?: AbortSignal): Promise<ModelInfo> =>
  apiOf(endpoint).describeModel(endpoint, installedName(name), signal);

export const canChat = (info: ModelInfo): boolean => !info.cloud && info.capabilities.includes("completion");
