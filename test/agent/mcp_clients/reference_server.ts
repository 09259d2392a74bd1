import { join } from "node:path";
import { runProcess, startProcess } from "../../../src/core/process.ts";
import { eventually, needs, skipUnless } from "../../support/needs.ts";
import { npm } from "../../support/tools/install.ts";

const PACKAGE = "@modelcontextprotocol/server-everything";
const VERSION = "2026.8.31";

/** The server listens on every interface unless it is made not to. */
const ON_LOOPBACK = `data:text/javascript,import { Server } from "node:net";
const { listen } = Server.prototype;
Server.prototype.listen = function (port, ...rest) { return listen.call(this, port, "127.0.0.1", ...rest); };`;

async function install() {
  const bin = (await needs("npm")).ignore ? undefined : await npm(`${PACKAGE}@${VERSION}`)();
  if (!bin) return undefined;
  const { stdout } = await runProcess(["node", "-p", "process.execPath"], { env: Deno.env.toObject() });
  return { command: stdout.trim(), args: [join(bin, "..", PACKAGE, "dist", "index.js")] };
}

/** The official reference server, as an entry for stdio. */
export const reference = await install();
export const needsReference = skipUnless(reference !== undefined);

export async function serveReference(transport: "streamableHttp" | "sse", address: string, home: string) {
  const { command, args } = reference!;
  const env = { PORT: new URL(address).port, HOME: home };
  const process = startProcess([command, "--import", ON_LOOPBACK, ...args, transport], { env, cwd: home });
  await eventually(() => /on port/.test(process.outputSoFar()), "the reference server");
  return {
    async [Symbol.asyncDispose]() {
      process.stop();
      await process.result;
    },
  };
}
