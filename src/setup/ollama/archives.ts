import { invalid } from "../../core/errors.ts";
import type { Hardware } from "../../machine/hardware.ts";

/** The release's files for this machine: the main archive, then what its GPU adds on top. */
export function archivesFor({ os, arch, gpus, wsl, jetpack }: Hardware): string[] {
  if (os === "darwin") return ["ollama-darwin.tgz"];
  if (os !== "linux" && os !== "windows") {
    throw invalid(`Ollama publishes no archive for ${os}`, "Install it with the system's package manager.");
  }
  const base = `ollama-${os}-${arch === "aarch64" ? "arm64" : "amd64"}`;
  const rocm = arch === "x86_64" && !wsl &&
    gpus.some((gpu) => gpu.vendor === "amd" && gpu.kind !== "integrated");
  const overlays = jetpack ? [`-jetpack${jetpack}`] : rocm ? ["-rocm"] : [];
  return ["", ...overlays].map((overlay) => `${base}${overlay}${os === "windows" ? ".zip" : ".tar.zst"}`);
}

/** Lines of `<hex>  ./<file>`. */
export function parseChecksums(text: string): Map<string, string> {
  const lines = text.matchAll(/^([\da-f]{64})\s+\*?(?:\.\/)?(\S+)\s*$/gim);
  return new Map(Array.from(lines, ([, sha256, name]) => [name!, sha256!]));
}
