import { EXIT_CODES } from "../../core/status.ts";
import { notReady, type Readiness, readiness } from "../../setup/readiness.ts";
import type { DefineCommand } from "../context.ts";
import { rootOption } from "../flags.ts";

const CODES: Record<Readiness["state"], number> = {
  "READY": 0,
  "NOT RUNNING": EXIT_CODES.server_error,
  "MISSING MODEL": EXIT_CODES.server_error,
  "BROKEN CONFIG": EXIT_CODES.invalid,
};

const define: DefineCommand = (command, context) =>
  command.addOption(rootOption()).action(async ({ root }) => {
    const found = await context.job(root).then(readiness, notReady);
    context.finish({
      json: { ready: found.state === "READY", ...found },
      text: found.line,
      exitCode: CODES[found.state],
    });
  });

export default define;
