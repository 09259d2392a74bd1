import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { serve } from "../../mcp/server.ts";
import type { DefineCommand } from "../context.ts";
import { wholeNumber } from "../flags.ts";

const define: DefineCommand = (command, { env, signal }) => {
  command
    .option(
      "--call-seconds <n>",
      "the host's limit on one tool call (default: that host's usual limit, else 60)",
      wholeNumber(1, 86400),
    )
    .action(({ callSeconds }) =>
      serve({ transport: new StdioServerTransport(), cwd: Deno.cwd(), env, signal, callSeconds })
    );
};

export default define;
