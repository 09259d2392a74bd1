import { LexError, messageOf } from "../../core/errors.ts";
import type { Job } from "../../core/job.ts";
import { formatBytes } from "../../core/units.ts";
import { serverDown } from "../../model/servers/failures.ts";
import { canServeAt, ollamaVersion, startServer } from "../../model/servers/managed_server.ts";
import type { Endpoint } from "../../model/model.ts";
import type { Asker } from "../asker.ts";
import { isUnreachable } from "../download.ts";
import { type Finding, finding } from "../finding.ts";
import { toolFolder } from "../footprint.ts";
import type { Hardware } from "../../machine/hardware.ts";
import { locateOllama } from "./locate.ts";
import { archivesFor, findRelease, installRelease } from "./official.ts";
import { ollamaPackages } from "./packages.ts";

const noOllama = (message: string): LexError =>
  new LexError(
    "server_error",
    message,
    "Install Ollama yourself, or name a mirror of its release in ollama_download_url. Then run `lex setup` again.",
  );

/** Installs Ollama from its release or, where that is out of reach, a package manager. Says where it came from. */
async function install(job: Job, hardware: Hardware, asker: Asker): Promise<string> {
  const mustAgree = async (question: string): Promise<void> => {
    if (!await asker.agree(question)) throw noOllama("Ollama is not installed");
  };
  const problems: string[] = [];
  try {
    const release = await findRelease(job, hardware);
    const size = release.sizeBytes > 0 ? ` (${formatBytes(release.sizeBytes)})` : "";
    await mustAgree(`Download Ollama${size} into ${toolFolder(job.config.folders, "ollama")}?`);
    await installRelease(job, release);
    return "its official archive";
  } catch (error) {
    if (!isUnreachable(error)) throw error;
    problems.push(error.message);
  }
  for (const { manager, install } of await ollamaPackages(job, hardware)) {
    job.emit({ type: "setup_step", message: problems.at(-1)! });
    await mustAgree(`Install Ollama with ${manager} instead?`);
    job.emit({ type: "setup_step", message: `Installing Ollama with ${manager}` });
    try {
      await install();
      return manager;
    } catch (error) {
      job.signal.throwIfAborted();
      problems.push(messageOf(error));
    }
  }
  if (problems.length === 1) problems.push("none of brew, winget, micromamba and conda is here");
  throw noOllama(`Ollama cannot be installed: ${problems.join("; ")}`);
}

/** Uses a running Ollama, else starts an installed one, else installs one. */
export async function provideOllama(
  job: Job,
  endpoint: Endpoint,
  { hardware, asker, dryRun }: { hardware: Hardware; asker: Asker; dryRun?: boolean },
): Promise<Finding> {
  const { url } = endpoint;
  const running = await ollamaVersion(url, job.signal);
  if (running) return finding("ollama", "ok", `${running} is running at ${url}`);
  if (!canServeAt(url)) throw serverDown(endpoint, "does not answer");
  const installed = await locateOllama(job);
  if (dryRun) {
    const from = job.config.settings.ollama_download_url;
    const first = installed
      ? `start ${installed}`
      : `download ${archivesFor(hardware).join(" and ")} from ${from}, and start it`;
    return finding("ollama", "planned", `${first} at ${url}`);
  }
  const origin = installed ?? await install(job, hardware, asker);
  const program = installed ?? await locateOllama(job);
  if (!program) throw noOllama(`${origin} installed Ollama, but not on this shell's PATH`);
  job.emit({ type: "setup_step", message: `Starting Ollama at ${url}` });
  await startServer(job, program, url);
  return finding("ollama", "ok", `${await ollamaVersion(url, job.signal)} from ${origin}, started at ${url}`);
}
