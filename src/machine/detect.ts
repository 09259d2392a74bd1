import type { Env } from "../core/platform.ts";
import { diskAt, modelsFolder } from "./disk.ts";
import type { Hardware } from "./hardware.ts";
import { queryLinux } from "./linux.ts";
import { queryMacos } from "./macos.ts";
import { nativeSystem, type System } from "./system.ts";
import { queryWindows } from "./windows.ts";

/** Never fails: what cannot be read is guessed, and listed in `guesses`. */
export async function detectHardware(env: Env, system: System = nativeSystem(env)): Promise<Hardware> {
  const { os, arch, cores } = system;
  const query = os === "darwin" ? queryMacos : os === "windows" ? queryWindows : queryLinux;
  const [found, disk] = await Promise.all([query(system), modelsFolder(env).then(diskAt)]);
  const { cpu = `${arch} CPU`, gpus = [], wsl = false, jetpack, guesses = [] } = found;
  const { memoryBytes = system.usableBytes } = found;
  const usable = gpus.filter((gpu) => gpu.memoryBytes > 0 || gpu.kind === "integrated");
  for (const gpu of gpus.filter((gpu) => !usable.includes(gpu))) {
    guesses.push(`The memory of the ${gpu.name} could not be read, so it is not counted. Check its driver.`);
  }
  if (!disk) guesses.push("The free disk space could not be read, so it is assumed to be enough.");
  return { os, arch, cpu, cores, memoryBytes, gpus: usable, wsl, jetpack, disk, guesses };
}
