import type { Job } from "../core/job.ts";
import { managedServer } from "../model/servers/managed_server.ts";
import { detectHardware } from "../machine/detect.ts";
import type { Hardware } from "../machine/hardware.ts";

/** The hardware, with the disk that lex's own Ollama was told to use, even in a shell that does not name it. */
export async function thisMachine({ env, config }: Job): Promise<Hardware> {
  return await detectHardware({ ...(await managedServer(config.folders))?.variables, ...env });
}
