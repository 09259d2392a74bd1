import { z } from "zod";
import { setting } from "./setting.ts";

const address = z.string().trim().refine((text) => /^https?:$/.test(URL.parse(text)?.protocol ?? ""))
  .transform((text) => text.replace(/\/+$/, ""));
const ALLOWED = "an address that starts with http:// or https://";

export const OLLAMA_LIBRARY = "https://registry.ollama.ai";

export const SETUP_SETTINGS = {
  ollama_download_url: setting(address, "https://github.com/ollama/ollama/releases/latest/download", ALLOWED),
  ollama_library_url: setting(address, OLLAMA_LIBRARY, ALLOWED),
  hf_endpoint: setting(address, "https://huggingface.co", ALLOWED),
};

/** The environment variables that set them. */
export const SETUP_VARIABLES = {
  LEX_OLLAMA_DOWNLOAD_URL: "ollama_download_url",
  LEX_OLLAMA_LIBRARY_URL: "ollama_library_url",
  HF_ENDPOINT: "hf_endpoint",
} as const;
