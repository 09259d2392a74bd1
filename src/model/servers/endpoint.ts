import { isLoopback, parseAddress } from "../../core/config/address.ts";
import { userConfigPath } from "../../core/config/load.ts";
import { invalid } from "../../core/errors.ts";
import type { Job } from "../../core/job.ts";
import { hasCode } from "../errors.ts";
import { apiOf, APIS } from "./registry.ts";
import type { Endpoint } from "../model.ts";

/** The server that the configuration names, if lex may use it. Dials nothing. */
export function configuredEndpoint({ config, env }: Pick<Job, "config" | "env">): Endpoint {
  const { server, ollama_url, allow_remote, server_token_env, server_api } = config.settings;
  const key = server === undefined ? "ollama_url" : "server";
  const source = config.sources[key] === "OLLAMA_HOST"
    ? "OLLAMA_HOST"
    : `${key} (from ${config.sources[key]})`;
  const url = parseAddress(server ?? ollama_url, source).replace(/\/(v1|api)$/, "");
  const { hostname } = new URL(url);
  if (/(^|\.)ollama\.com\.?$/.test(hostname)) {
    throw invalid(
      `${source} names Ollama's cloud, and lex keeps your code local`,
      "Name a server of your own.",
    );
  }
  if (!isLoopback(hostname) && !allow_remote) {
    const fix = `To send your code there, set \`allow_remote: true\` in ${userConfigPath(config.folders)}.`;
    throw invalid(`${source} names ${url}, which is not this machine`, fix);
  }
  if (server === undefined) return { api: "ollama", url };
  const token = server_token_env && env[server_token_env]?.trim();
  if (server_token_env && !token) {
    throw invalid(
      `server_token_env names ${server_token_env}, which is not set`,
      "Set that variable, or remove the key.",
    );
  }
  if (token && /[^!-~]/.test(token)) {
    throw invalid(`${server_token_env} holds characters that a token cannot`, "Set it to the token alone.");
  }
  if (server_api !== undefined && !Object.hasOwn(APIS, server_api)) {
    throw invalid(
      `server_api is "${server_api}", which lex does not know`,
      `Set it to one of ${Object.keys(APIS).join(", ")}, or remove it.`,
    );
  }
  return { api: server_api ?? "openai", url, token };
}

/** The configured server, known to answer. An Ollama that lex manages is started again if it is down. */
export async function findEndpoint(job: Job): Promise<Endpoint> {
  const endpoint = configuredEndpoint(job);
  const { server, server_api } = job.config.settings;
  if (server !== undefined) {
    if (server_api !== undefined) return endpoint;
    // A server's own API does more: only Ollama's can forbid cutting the prompt, and tell a cloud model from a local one.
    for (const [api, { identify }] of Object.entries(APIS)) {
      if (await identify?.(endpoint, job.signal)) return { ...endpoint, api };
    }
    return endpoint;
  }
  try {
    await apiOf(endpoint).identify?.(endpoint, job.signal);
  } catch (error) {
    if (!hasCode(error, "server_down")) throw error;
    const { reviveServer } = await import("./managed_server.ts");
    if (!await reviveServer(job, endpoint)) throw error;
  }
  return endpoint;
}

/** This machine's memory and disk say nothing about a server elsewhere. */
export const runsHere = (endpoint: Endpoint): boolean => isLoopback(new URL(endpoint.url).hostname);
