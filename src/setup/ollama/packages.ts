import { basename } from "node:path";
import type { Job } from "../../core/job.ts";
import { findProgram } from "../../core/process.ts";
import { condaInstall, findConda, runInstaller } from "../conda.ts";
import { toolFolder, updateFootprint } from "../footprint.ts";
import type { Hardware } from "../../machine/hardware.ts";

export interface Package {
  manager: string;
  install(): Promise<void>;
}

/** Neither needs root: winget's package installs for one user. */
const SYSTEM_MANAGERS = {
  brew: { install: "install ollama", remove: "brew uninstall ollama" },
  winget: {
    install:
      "install --id Ollama.Ollama --exact --silent --accept-package-agreements --accept-source-agreements",
    remove: "winget uninstall --id Ollama.Ollama",
  },
};

/** The ways to get Ollama from the package managers on this machine, best first. */
export async function ollamaPackages(job: Job, hardware: Hardware): Promise<Package[]> {
  const { folders } = job.config;
  const packages: Package[] = [];
  for (const [manager, { install, remove }] of Object.entries(SYSTEM_MANAGERS)) {
    const program = await findProgram(manager, job.env);
    if (!program) continue;
    packages.push({
      manager,
      async install() {
        await runInstaller(job, [program, ...install.split(" ")]);
        await updateFootprint(folders, (footprint) => footprint.removeOllamaWith = remove);
      },
    });
  }
  const conda = await findConda(job.env);
  if (!conda) return packages;
  // conda-forge's other build brings gigabytes of CUDA.
  const spec = hardware.gpus.some((gpu) => gpu.vendor === "nvidia") ? "ollama" : "ollama=*=cpu*";
  const install = (): Promise<void> => condaInstall(job, conda, spec, toolFolder(folders, "ollama"));
  return [...packages, { manager: basename(conda), install }];
}
