import catalog from "../../../assets/catalog.json" with { type: "json" };
import type { ModelInfo } from "../model.ts";

export interface CatalogEntry {
  /** A tag of Ollama's library, or `hf:OWNER/NAME`. */
  tag: string;
  sizeGb: number;
  /** Billions of parameters. Fewer are active than in total in a mixture of experts. */
  totalB: number;
  activeB: number;
  contextTokens: number;
  kvKibPerToken: number;
  /** Orders the entries, from 0 to 100. */
  quality: number;
  evidence?: string;
  minOllama?: string;
  /** Too weak to recommend while any other fits. */
  lastResort?: boolean;
}

export const CATALOG: readonly CatalogEntry[] = catalog.models;
export const CATALOG_DATE: string = catalog.date;

export const isHuggingFace = (tag: string): boolean => /^hf:/i.test(tag);

/** The name that Ollama knows a model by. An import is named as Ollama's own pulls from Hugging Face are. */
export const installedName = (tag: string): string => tag.replace(/^hf:/i, "hf.co/");

export const plainTag = (tag: string): string => installedName(tag).toLowerCase().replace(/:latest$/, "");
export const sameModel = (a: string, b: string): boolean => plainTag(a) === plainTag(b);

export const catalogEntry = (name: string): CatalogEntry | undefined =>
  CATALOG.find(({ tag }) => sameModel(tag, name));

/** Another quantisation, such as `qwen3.5:9b-q8_0`, counts as its model. An unknown model is judged by size. */
function qualityOf({ name, sizeBytes }: ModelInfo): number {
  const entry = catalogEntry(name) ?? CATALOG.find(({ tag }) => name.toLowerCase().startsWith(`${tag}-`));
  return entry?.quality ?? Math.min(55, 18 * Math.sqrt(sizeBytes / 1e9));
}

/** Best first: what fits, by quality, and then what does not, smallest first. */
export function byPreference(models: readonly ModelInfo[], fits: (model: ModelInfo) => boolean): ModelInfo[] {
  return [
    ...models.filter(fits).sort((a, b) => qualityOf(b) - qualityOf(a) || b.sizeBytes - a.sizeBytes),
    ...models.filter((model) => !fits(model)).sort((a, b) => a.sizeBytes - b.sizeBytes),
  ];
}
