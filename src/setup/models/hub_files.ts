import { invalid } from "../../core/errors.ts";

/** One entry of the hub's listing of a repository. */
export interface HubFile {
  path: string;
  size: number;
  /** Git's hash of the file. */
  oid?: string;
  /** Large files have their SHA-256 here. */
  lfs?: { oid?: string };
}

export interface HubName {
  repository: string;
  quant?: string;
}

const QUANTS = ["q4_K_M", "q4_K_S", "q8_0"];
/** Up to this size of 16-bit weights, 4 bits cost too much quality for what they save. */
const SMALL_WEIGHTS_BYTES = 5e9;
const COMPANIONS =
  /^(config|generation_config|tokenizer|tokenizer_config|special_tokens_map|added_tokens)\.json$|^tokenizer\.model$/;

export function parseHubName(tag: string): HubName {
  const [, repository, quant] = /^hf:(\w[\w.-]*\/\w[\w.-]*)(?::(\w+))?$/i.exec(tag) ?? [];
  if (repository) return { repository, quant: quant === "latest" ? undefined : quant };
  throw invalid(
    `"${tag}" does not name a model on Hugging Face`,
    "Write hf:OWNER/NAME, or hf:OWNER/NAME:QUANT.",
  );
}

export const totalSize = (files: readonly HubFile[]): number =>
  files.reduce((sum, file) => sum + file.size, 0);

export interface Selection {
  files: HubFile[];
  /** What Ollama is to make of unquantised weights. */
  quantize?: string;
  /** About how large the model will be. */
  modelBytes: number;
}

function selectGguf(ggufs: HubFile[], { repository, quant }: HubName): Selection {
  for (const wanted of quant ? [quant] : QUANTS) {
    const file = ggufs.find(({ path }) => new RegExp(`[._-]${wanted}\\.gguf$`, "i").test(path));
    if (file) return { files: [file], modelBytes: file.size };
  }
  if (!quant && ggufs.length === 1) return { files: ggufs, modelBytes: totalSize(ggufs) };
  const offered = ggufs.map(({ path }) => /([^.-]+)\.gguf$/i.exec(path)?.[1]).join(", ");
  throw invalid(
    `${repository} has no ${quant ?? QUANTS[0]} file`,
    `Write hf:${repository}:QUANT with one of ${offered}.`,
  );
}

/** The files that Ollama needs: one GGUF, or safetensors with their configuration and tokenizer. */
export function selectFiles(listing: readonly HubFile[], name: HubName): Selection {
  // These names become paths on the disk.
  const plain = listing.filter(({ path }) => /^\w[\w.+-]*$/.test(path));
  // Ollama imports neither a GGUF in shards nor a vision projector alone.
  const ggufs = plain.filter(({ path }) => /\.gguf$/i.test(path) && !/-of-\d+\.gguf$|mmproj/i.test(path));
  if (ggufs.length > 0) return selectGguf(ggufs, name);
  const weights = plain.filter(({ path }) => /^model.*\.safetensors$/.test(path));
  if (weights.length === 0) {
    throw invalid(
      `${name.repository} holds no weights that Ollama can import`,
      "Choose a repository with safetensors, or a GGUF in one file.",
    );
  }
  const wanted = name.quant ?? (totalSize(weights) <= SMALL_WEIGHTS_BYTES ? "q8_0" : "q4_K_M");
  const quantize = QUANTS.find((known) => known.toLowerCase() === wanted.toLowerCase());
  if (!quantize) throw invalid(`Ollama cannot quantise to ${wanted}`, `Choose one of ${QUANTS.join(", ")}.`);
  return {
    files: [...plain.filter(({ path }) => COMPANIONS.test(path)), ...weights],
    quantize,
    modelBytes: totalSize(weights) * (quantize === "q8_0" ? 0.53 : 0.31),
  };
}
