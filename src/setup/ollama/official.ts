import { join } from "node:path";
import { invalid, LexError, messageOf } from "../../core/errors.ts";
import { removeAll } from "../../core/files.ts";
import type { Job } from "../../core/job.ts";
import { formatBytes } from "../../core/units.ts";
import { bytesHeld, type Download, download, fetchSmall, unreachable } from "../download.ts";
import { downloadsFolder, toolFolder } from "../footprint.ts";
import { diskAt, requireRoom } from "../../machine/disk.ts";
import type { Hardware } from "../../machine/hardware.ts";
import { programIn } from "./locate.ts";

/** An archive and its unpacked files lie side by side for a while. */
const DISK_PER_ARCHIVE_BYTE = 4;

export interface Release {
  archives: Download[];
  /** 0 when the server does not say. */
  sizeBytes: number;
}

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
function parseChecksums(text: string): Map<string, string> {
  const lines = text.matchAll(/^([\da-f]{64})\s+\*?(?:\.\/)?(\S+)\s*$/gim);
  return new Map(Array.from(lines, ([, sha256, name]) => [name!, sha256!]));
}

/** Looks up this machine's archives and their checksums. Throws `unreachable` when the host cannot supply them. */
export async function findRelease(job: Job, hardware: Hardware): Promise<Release> {
  const base = job.config.settings.ollama_download_url;
  const listUrl = `${base}/sha256sum.txt`;
  const list = await fetchSmall(listUrl, job.signal);
  if (list.status !== 200) throw unreachable(listUrl, `HTTP ${list.status}`);
  const checksums = parseChecksums(list.text);
  const release: Release = { archives: [], sizeBytes: 0 };
  for (const name of archivesFor(hardware)) {
    const sha256 = checksums.get(name);
    // A company's block page comes with a 200 too.
    if (!sha256) throw unreachable(listUrl, `what came back lists no checksum for ${name}`);
    const url = `${base}/${name}`;
    const head = await fetchSmall(url, job.signal, { method: "HEAD" });
    if (head.status === 200) release.sizeBytes += Number(head.headers.get("content-length"));
    const path = join(downloadsFolder(job.config.folders), "ollama", `${sha256.slice(0, 16)}-${name}`);
    release.archives.push({ url, name, sha256, path });
  }
  return release;
}

/** Downloads, checks and unpacks the release into lex's folder, which appears only once it is whole. */
export async function installRelease(job: Job, { archives, sizeBytes }: Release): Promise<void> {
  const folder = toolFolder(job.config.folders, "ollama");
  const held = await bytesHeld(archives[0]!.path);
  requireRoom(await diskAt(folder), sizeBytes * DISK_PER_ARCHIVE_BYTE - held, "Ollama");
  const size = sizeBytes > 0 ? ` (${formatBytes(sizeBytes)})` : "";
  job.emit({
    type: "setup_step",
    message: `${held > 0 ? "Resuming the download of" : "Downloading"} Ollama${size}`,
  });
  for (const archive of archives) await download(job, archive);

  job.emit({ type: "setup_step", message: `The checksum matches. Unpacking into ${folder}` });
  const staged = `${folder}.partial`;
  await removeAll(staged);
  try {
    await (await import("./unpack.ts")).unpack(archives.map(({ path }) => path), staged, job.signal);
    if (!await programIn(staged)) throw new Error("it holds no ollama program");
  } catch (error) {
    await removeAll(staged);
    job.signal.throwIfAborted();
    const message = `${archives[0]!.url} cannot be unpacked: ${messageOf(error)}`;
    throw new LexError("server_error", message, "Check ollama_download_url, and the free disk space.");
  }
  await removeAll(folder);
  await Deno.rename(staged, folder);
  await Deno.remove(join(downloadsFolder(job.config.folders), "ollama"), { recursive: true });
}
