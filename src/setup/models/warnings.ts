import type { Job } from "../../core/job.ts";
import { catalogEntry, installedName } from "../../model/choice/catalog.ts";
import { runsHere } from "../../model/servers/endpoint.ts";
import { postJson } from "../../model/servers/http.ts";
import { ollamaVersion } from "../../model/servers/managed_server.ts";
import type { Endpoint, ModelInfo } from "../../model/model.ts";
import type { Hardware } from "../../machine/hardware.ts";
import { fitWarning, place, shapeOf } from "../../model/choice/fit.ts";

/** What Ollama silently leaves an import with when it recognises no template. From 0.30 it runs the model's own. */
const BARE_TEMPLATE = "{{ .Prompt }}";
const JINJA_OLLAMA = "0.30.0";

/** A build from source calls itself 0.0.0, and is taken to be new. */
export function isOlder(version: string | undefined, required: string | undefined): boolean {
  const release = version?.replace(/^v|-.*$/g, "");
  if (!release || !required || release === "0.0.0") return false;
  return release.localeCompare(required, "en", { numeric: true }) < 0;
}

/** What may go wrong with a model here: too little memory, or too old an Ollama. `info` is given once it is installed. */
export async function modelWarnings(
  job: Job,
  endpoint: Endpoint,
  hardware: Hardware,
  tag: string,
  info?: ModelInfo,
): Promise<string[]> {
  if (endpoint.api !== "ollama") return [];
  const entry = catalogEntry(tag);
  const warnings: string[] = [];
  if (runsHere(endpoint) && (entry || info)) {
    const numCtx = Math.min(job.config.settings.num_ctx, info?.contextTokens ?? Infinity);
    const warning = fitWarning(tag, place(shapeOf(tag, info?.sizeBytes ?? 0), hardware, numCtx));
    if (warning) warnings.push(warning);
  }
  const shown = info &&
    await postJson<{ requires?: string; template?: string }>(
      endpoint,
      "/api/show",
      { model: info.name },
      job.signal,
    );
  const required = shown?.requires ?? entry?.minOllama;
  const version = await ollamaVersion(endpoint.url, job.signal);
  if (isOlder(version, required)) {
    warnings.push(`${tag} needs Ollama ${required} or later, and ${version} is too old. Upgrade Ollama.`);
  }
  if (
    shown?.template?.trim() === BARE_TEMPLATE && installedName(tag).startsWith("hf.co/") &&
    isOlder(version, JINJA_OLLAMA)
  ) {
    warnings.push(
      `Ollama ${version} knows no chat template for ${tag}, so its replies may be poor. Upgrade Ollama.`,
    );
  }
  return warnings;
}
