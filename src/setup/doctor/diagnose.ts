import { userConfigPath } from "../../core/config/load.ts";
import { ifExists } from "../../core/files.ts";
import type { Job } from "../../core/job.ts";
import { formatBytes, formatMemory } from "../../core/units.ts";
import { sameModel } from "../../model/choice/catalog.ts";
import { type Choice, chooseModel } from "../../model/choice/choose.ts";
import { findEndpoint } from "../../model/servers/endpoint.ts";
import { apiOf, describeModel } from "../../model/servers/registry.ts";
import type { LoadedModel } from "../../model/model.ts";
import { type Finder, type Finding, finding, findingsOf } from "../finding.ts";
import { describeHardware, type Hardware } from "../../machine/hardware.ts";
import { hostStatus } from "../hosts/status.ts";
import { thisMachine } from "../machine.ts";
import { modelWarnings } from "../models/warnings.ts";
import { usesGpu } from "../../model/choice/fit.ts";
import { proveConfined, proveTestSandbox } from "./confinement.ts";
import { checkEmbedded } from "./embedded.ts";
import { tryToolchains } from "./try_toolchains.ts";

/** Less than one small model takes. */
const LOW_DISK_BYTES = 5e9;

export function spillFinding(loaded: LoadedModel | undefined, hasGpu: boolean): Finding {
  if (!loaded) return finding("spill", "skipped", "the model is not loaded; `lex doctor --smoke` loads it");
  const { sizeBytes: size, gpuBytes: onGpu } = loaded;
  if (onGpu >= size) return finding("spill", "ok", `none: all ${formatMemory(size)} is on the GPU`);
  if (onGpu === 0 && !hasGpu) {
    return finding("spill", "ok", `none: ${formatMemory(size)} in RAM, with no GPU to use`);
  }
  const detail = `${Math.ceil((1 - onGpu / size) * 100)}% of ${
    formatMemory(size)
  } spills from the GPU to the CPU`;
  const fix = onGpu === 0
    ? "Ollama does not use the GPU: check its driver, and Ollama's log."
    : "If runs are slow, lower num_ctx or see `lex models`.";
  return finding("spill", "warning", detail, fix);
}

async function checkConfiguration({ config }: Job): Promise<Finding[]> {
  const path = userConfigPath(config.folders);
  const source = await ifExists(Deno.stat(path)) ? path : `defaults; ${path} does not exist`;
  return [
    finding("configuration", "ok", source),
    ...config.warnings.map((warning) => finding("configuration", "warning", warning)),
  ];
}

async function checkServer(job: Job): Promise<Finding> {
  const endpoint = await findEndpoint(job);
  const identity = await apiOf(endpoint).identify?.(endpoint, job.signal);
  return finding("server", "ok", `${identity ?? "a server"} at ${endpoint.url}`);
}

async function checkModel(job: Job, hardware: Hardware, { model, warnings }: Choice): Promise<Finding[]> {
  const { endpoint, name, contextTokens } = model;
  const info = await describeModel(endpoint, name, job.signal);
  const size = info.sizeBytes > 0 ? `, ${formatBytes(info.sizeBytes)}` : "";
  const all = [...warnings, ...await modelWarnings(job, endpoint, hardware, name, info)];
  return [
    finding("model", "ok", `${name}${size}, ${contextTokens} tokens of context`),
    ...all.map((warning) => finding("model", "warning", warning)),
  ];
}

async function checkPacket(job: Job, choice?: Choice): Promise<Finding> {
  if (!choice) return finding("packet", "skipped", "there is no model to run it");
  return await (await import("../smoke.ts")).smokeTest(job);
}

async function checkSpill(job: Job, hardware: Hardware, choice?: Choice): Promise<Finding> {
  if (!choice) return finding("spill", "skipped", "there is no model");
  const { endpoint, name } = choice.model;
  const running = await apiOf(endpoint).loaded?.(endpoint, job.signal);
  if (!running) return finding("spill", "skipped", "this server does not report it");
  return spillFinding(running.find((loaded) => sameModel(loaded.name, name)), usesGpu(hardware));
}

function checkDisk({ disk }: Hardware): Finding {
  if (!disk) return finding("disk", "skipped", "the free space could not be read");
  const detail = `${formatBytes(disk.freeBytes)} free for ${disk.path}`;
  return disk.freeBytes >= LOW_DISK_BYTES
    ? finding("disk", "ok", detail)
    : finding("disk", "warning", detail, "Free some before you pull a model.");
}

async function checkAgents(job: Job): Promise<Finding[]> {
  const statuses = await hostStatus(job);
  if (statuses.length === 0) return [finding("agents", "skipped", "none found")];
  return statuses.map(({ name, state, detail, fix }) =>
    finding("agents", state === "installed" ? "ok" : "warning", `${name}: ${detail}`, fix)
  );
}

/** Checks every part. One that fails hides only those that need it. */
export async function diagnose(job: Job, { smoke = false, toolchains = true } = {}): Promise<Finding[]> {
  const findings: Finding[] = [];
  const check = async (name: string, find: Finder): Promise<boolean> => {
    findings.push(...await findingsOf(name, find));
    return findings.at(-1)?.state !== "failed";
  };
  const hardware = await thisMachine(job);
  await check("configuration", () => checkConfiguration(job));
  findings.push(finding("hardware", "ok", describeHardware(hardware), hardware.guesses.join(" ")));

  let choice: Choice | undefined;
  if (await check("server", () => checkServer(job))) {
    await check("model", async () => checkModel(job, hardware, choice = await chooseModel(job)));
  } else findings.push(finding("model", "skipped", "there is no server to ask"));
  if (smoke) await check("packet", () => checkPacket(job, choice));
  await check("spill", () => checkSpill(job, hardware, choice));
  await check("disk", () => checkDisk(hardware));
  await check("assets", checkEmbedded);
  await check("executor", () => proveConfined(job));
  await check("sandbox", () => proveTestSandbox(job));
  if (toolchains) await check("toolchains", () => tryToolchains(job));
  await check("agents", () => checkAgents(job));
  return findings;
}
