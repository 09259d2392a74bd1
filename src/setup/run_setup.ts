import { loadConfig } from "../core/config/load.ts";
import type { Job } from "../core/job.ts";
import { configuredEndpoint } from "../model/servers/endpoint.ts";
import { type Finder, type Finding, finding, findingsOf } from "./finding.ts";
import { beginChanges, remember } from "./footprint.ts";
import { diskAt } from "../machine/disk.ts";
import { describeHardware, type Hardware } from "../machine/hardware.ts";
import { thisMachine } from "./machine.ts";
import { type Adopted, checkTag } from "./models/adopt.ts";
import { provideOllama } from "./ollama/provide.ts";
import { overriddenWarning } from "./overriding.ts";
import { agentsStep } from "./steps/agents.ts";
import { modelStep } from "./steps/model.ts";
import type { Setup, SetupOptions } from "./steps/options.ts";
import { sandboxStep } from "./steps/sandbox.ts";
import { takeOverSettings } from "./steps/takeover.ts";

export interface SetupReport {
  steps: Finding[];
  hardware: Hardware;
  url: string;
  /** Missing when no model is ready to use. */
  model?: string;
  tokensPerSecond?: number;
}

async function ollamaStep(setup: Setup): Promise<Finding | Finding[]> {
  const { job, endpoint, skipOllama, dryRun } = setup;
  if (job.config.settings.server !== undefined) {
    return finding("ollama", "skipped", `the server at ${endpoint.url} stands in for it`);
  }
  const step = skipOllama
    ? finding("ollama", "skipped", `expected at ${endpoint.url}`)
    : await provideOllama(job, endpoint, setup);
  if (job.config.sources.ollama_url !== "flag" || dryRun) return step;
  await remember(job, "ollama_url", endpoint.url);
  const later = await loadConfig(job.root, job.env);
  const overridden = later.settings.server
    ? `${later.sources.server} sets server, and it wins over ollama_url.`
    : later.settings.ollama_url !== job.config.settings.ollama_url && overriddenWarning(later, "ollama_url");
  return overridden
    ? [finding("settings", "warning", overridden, `Remove that, or runs will not use ${endpoint.url}.`), step]
    : step;
}

async function packetStep({ job, skipVerify, dryRun }: Setup, adopted?: Adopted): Promise<Finding> {
  if (skipVerify) return finding("packet", "skipped", "`lex doctor --smoke` runs one");
  if (dryRun) return finding("packet", "planned", "measure the model, and run one real packet");
  if (!adopted) return finding("packet", "skipped", "there is no model to run it");
  return await (await import("./smoke.ts")).smokeTest(job);
}

/** Each step finds what is there before it acts, so a second run changes nothing. The first that fails ends it. */
export async function runSetup(job: Job, options: SetupOptions): Promise<SetupReport> {
  if (options.model !== undefined) checkTag(options.model);
  // A bad address is refused before anything is written.
  configuredEndpoint(job);
  using _changes = options.dryRun ? undefined : await beginChanges(job);
  const steps = await takeOverSettings(job, options.dryRun);
  const endpoint = configuredEndpoint(job);
  const hardware = await thisMachine(job);
  job.emit({ type: "setup_step", message: `This machine: ${describeHardware(hardware)}` });
  steps.push(finding("hardware", "ok", describeHardware(hardware), hardware.guesses.join(" ")));

  const setup: Setup = { ...options, job, endpoint, hardware };
  let adopted: Adopted | undefined;
  const walk: Record<string, Finder> = {
    ollama: () => ollamaStep(setup),
    async model() {
      // Ollama may just have taken gigabytes of it.
      hardware.disk &&= await diskAt(hardware.disk.path) ?? hardware.disk;
      const step = await modelStep(setup);
      adopted = step.adopted;
      return step.findings;
    },
    sandbox: () => sandboxStep(job, options),
    agents: () => agentsStep(setup),
    packet: () => packetStep(setup, adopted),
  };
  for (const [name, step] of Object.entries(walk)) {
    steps.push(...await findingsOf(name, step));
    job.signal.throwIfAborted();
    if (steps.at(-1)?.state === "failed") break;
  }
  return {
    steps,
    hardware,
    url: endpoint.url,
    model: adopted?.model,
    tokensPerSecond: adopted?.tokensPerSecond,
  };
}
