import type { Job } from "../core/job.ts";
import { managedServer } from "../model/managed_server.ts";
import { detectHardware } from "./hardware/detect.ts";
import type { Hardware } from "./hardware/hardware.ts";

/** The hardware, with the disk that lex's own Ollama was told to use, even in a shell that does not name it. */
export async function thisMachine({ env, config }: Job): Promise<Hardware> {
  return await detectHardware({ ...(await managedServer(config.folders))?.variables, ...env });
}
