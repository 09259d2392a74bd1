import { formatMemory, GIB } from "../../core/units.ts";
import { CATALOG, type CatalogEntry, catalogEntry, isHuggingFace } from "./catalog.ts";
import type { ModelInfo } from "../model.ts";
import type { Gpu, Hardware } from "../../machine/hardware.ts";

/** Below this many tokens a second, a typical task takes minutes. */
const BRISK_TOKENS_PER_SECOND = 8;
const BUFFER_BYTES = 0.5 * GIB;
const PER_GPU_BYTES = 0.5 * GIB;
/** Of unified memory, the share that is left free: the screen draws on it, and a model that overruns it crashes. */
const UNIFIED_SPARE = 0.1;
/** For a model that is not catalogued. */
const TYPICAL_KV_KIB_PER_TOKEN = 96;
/** A mixture of experts reads more than its active share for each token: attention and shared layers. */
const EXPERT_OVERHEAD = 1.5;

export type ModelSize = Pick<
  CatalogEntry,
  "sizeGb" | "totalB" | "activeB" | "contextTokens" | "kvKibPerToken"
>;

/** `split` is a mixture of experts that runs well partly in RAM; `spills` is a dense model, which does not. */
export type Fit = "gpu" | "split" | "spills" | "cpu" | "too_big";

export const FIT_WORDS: Record<Fit, string> = {
  gpu: "fits the GPU",
  split: "GPU and RAM",
  spills: "spills to RAM",
  cpu: "fits in RAM",
  too_big: "does not fit",
};

export interface Placement {
  /** Weights, context and buffers. */
  needBytes: number;
  fit: Fit;
  /** A rough figure, from memory bandwidth. */
  tokensPerSecond: number;
}

export type Ranked = CatalogEntry & Placement;

/** The catalog's figures for a model, or typical ones for its size. */
export const shapeOf = (
  { name, sizeBytes, contextTokens = Infinity }: Pick<ModelInfo, "name" | "sizeBytes" | "contextTokens">,
): ModelSize =>
  catalogEntry(name) ?? {
    sizeGb: sizeBytes / 1e9,
    totalB: 1,
    activeB: 1,
    contextTokens,
    kvKibPerToken: Math.min(TYPICAL_KV_KIB_PER_TOKEN, 32 * sizeBytes / 1e9),
  };

/** Ollama spreads a model over the cards of one maker, so the maker with the most memory counts. */
function gpusInUse({ gpus }: Hardware): Gpu[] {
  const byMaker = Map.groupBy(gpus.filter((gpu) => gpu.kind !== "integrated"), (gpu) => gpu.vendor);
  return [...byMaker.values()].sort((a, b) => roomOn(b) - roomOn(a))[0] ?? [];
}

const roomOn = (gpus: Gpu[]): number =>
  gpus.reduce((sum, { kind, memoryBytes }) => {
    const spare = Math.max(PER_GPU_BYTES, kind === "unified" ? memoryBytes * UNIFIED_SPARE : 0);
    return sum + Math.max(0, memoryBytes - spare);
  }, 0);

export const usesGpu = (hardware: Hardware): boolean => gpusInUse(hardware).length > 0;

function gpuGbPerSecond({ vendor, kind, name }: Gpu): number {
  if (vendor === "apple") {
    return /Ultra/.test(name) ? 550 : /Max/.test(name) ? 320 : /Pro/.test(name) ? 160 : 75;
  }
  return kind === "unified" ? 130 : 280;
}

export function place(shape: ModelSize, hardware: Hardware, numCtx: number): Placement {
  const contextBytes = Math.min(numCtx, shape.contextTokens) * shape.kvKibPerToken * 1024;
  const needBytes = shape.sizeGb * 1e9 + contextBytes + BUFFER_BYTES;
  const gpus = gpusInUse(hardware);
  const gpuRoom = roomOn(gpus);
  // The rest is for the system, an editor and the tests.
  const ramRoom = hardware.memoryBytes - Math.min(6 * GIB, hardware.memoryBytes / 4);
  const room = gpus[0]?.kind === "unified" ? Math.max(gpuRoom, ramRoom) : gpuRoom + ramRoom;
  const experts = shape.activeB < shape.totalB;

  const onGpu = Math.min(1, gpuRoom / needBytes);
  const gbPerToken = shape.sizeGb * (experts ? EXPERT_OVERHEAD * shape.activeB / shape.totalB : 1);
  const cpuGbPerSecond = Math.min(40, 6 * hardware.cores);
  const secondsPerGb = (gpus[0] ? onGpu / gpuGbPerSecond(gpus[0]) : 0) + (1 - onGpu) / cpuGbPerSecond;
  const shared = experts && gpus[0]?.kind !== "unified" ? "split" : "spills";
  const fit = needBytes > room ? "too_big" : onGpu === 1 ? "gpu" : onGpu > 0 ? shared : "cpu";
  return { needBytes, fit, tokensPerSecond: 1 / (gbPerToken * secondsPerGb) };
}

export const isBrisk = ({ fit, tokensPerSecond }: Placement): boolean =>
  fit !== "too_big" && fit !== "spills" && tokensPerSecond >= BRISK_TOKENS_PER_SECOND;

const tierOf = (model: Ranked): number =>
  model.fit === "too_big" ? 3 : model.lastResort ? 2 : isBrisk(model) ? 0 : 1;

/** The strongest of the models that run briskly come first, then the rest that fit, smallest first. */
export function rankModels(
  hardware: Hardware,
  numCtx: number,
  source: "library" | "hugging_face" = "library",
): Ranked[] {
  return CATALOG.filter(({ tag }) => isHuggingFace(tag) === (source === "hugging_face"))
    .map((entry) => ({ ...entry, ...place(entry, hardware, numCtx) }))
    .sort((a, b) =>
      tierOf(a) - tierOf(b) || (tierOf(a) === 0 ? b.quality - a.quality : a.needBytes - b.needBytes)
    );
}

/** Why the first of a ranking is first. */
export function whyFirst(first: Ranked): string {
  const { tag, fit, evidence } = first;
  const speed = `about ${Math.round(first.tokensPerSecond)} tokens/s`;
  if (fit === "too_big") {
    return `No model fits: the smallest, ${tag}, needs ${formatMemory(first.needBytes)}.`;
  }
  if (first.lastResort) return `${tag} is first because nothing stronger fits. Expect it to fail many tasks.`;
  if (!isBrisk(first)) {
    return `${tag} is first because every useful model is slow on this machine, and it is the smallest (${speed}).`;
  }
  const where = fit === "split"
    ? "runs well here: few of its experts work at once, so part of it can stay in RAM"
    : `${FIT_WORDS[fit]} and runs briskly`;
  return `${tag} is first because it is the strongest${
    evidence ? ` (${evidence})` : ""
  } that ${where} (${speed}).`;
}

export function fitWarning(name: string, { fit, needBytes }: Placement): string | undefined {
  const need = `${name} needs about ${formatMemory(needBytes)} of memory`;
  const advice = "Lower num_ctx, or see `lex models`.";
  if (fit === "too_big") return `${need} and will not fit this machine. ${advice}`;
  if (fit === "spills") return `${need} and will not fit the GPU, so it will be slow. ${advice}`;
}
