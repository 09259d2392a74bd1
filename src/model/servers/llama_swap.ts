import { hasCode } from "../errors.ts";
import type { Api, Endpoint, ModelInfo } from "../model.ts";
import { modelMissing } from "./failures.ts";
import { askJson, getJsonIfServed, NO_TIMEOUT_MS } from "./http.ts";
import { listedInfo, type ListedModel, modelListing, openai, type ServerProps } from "./openai.ts";

interface Swapped extends ListedModel {
  meta?: ListedModel["meta"] & { llamaswap?: { type?: string; aliases?: string[]; targets?: string[] } };
}

async function models(endpoint: Endpoint, signal?: AbortSignal): Promise<[ModelInfo, aliases: string[]][]> {
  const all = await modelListing<Swapped>(endpoint, signal);
  // A peer is another server, often a cloud's. Its models go by PEER/NAME or by NAME, and a selector may pick one.
  const ofPeers = all.filter(({ meta }) => meta?.llamaswap?.type === "peer").map(({ id }) => id);
  const isElsewhere = (name: string): boolean => ofPeers.some((id) => id === name || id.endsWith(`/${name}`));
  return all.map((listed) => {
    const { aliases = [], targets = [] } = listed.meta?.llamaswap ?? {};
    const info = listedInfo(listed);
    return [
      { ...info, cloud: info.cloud || ofPeers.includes(info.name) || targets.some(isElsewhere) },
      aliases,
    ];
  });
}

/** A proxy with OpenAI's API that starts the server for whichever model is asked for. */
export const llamaSwap: Api = {
  ...openai,
  listModels: async (endpoint, signal) => (await models(endpoint, signal)).map(([info]) => info),
  async describeModel(endpoint, name, signal) {
    const all = await models(endpoint, signal);
    const found = all.find(([info, aliases]) => info.name === name || aliases.includes(name));
    if (!found) throw modelMissing(endpoint, name);
    return { ...found[0], name };
  },
  async identify(endpoint, signal, timeoutMs) {
    const answer = await getJsonIfServed<{ running?: unknown }>(endpoint, "/running", signal, timeoutMs);
    return Array.isArray(answer?.running) ? "llama-swap" : undefined;
  },
  async load({ endpoint, name }, signal) {
    // Any request for a model starts its server. This one is answered if that server is llama.cpp's.
    const path = `/props?model=${encodeURIComponent(name)}`;
    const props = await askJson<ServerProps>(endpoint, path, undefined, signal, NO_TIMEOUT_MS).catch(
      (error) => {
        signal.throwIfAborted();
        if (hasCode(error, "model_unloadable", "server_down", "server_busy")) throw error;
      },
    );
    return props?.default_generation_settings?.n_ctx;
  },
};
