import { join } from "node:path";
import { lock } from "../../../src/core/lock.ts";
import { findProgram, runProcess, startProcess } from "../../../src/core/process.ts";
import { eventually, skipUnless } from "../../support/needs.ts";

const PACKAGE = "@modelcontextprotocol/server-everything";
const VERSION = "2026.8.31";
const FOLDER = join(import.meta.dirname!, "../../../.tools", `mcp-everything-${VERSION}`);

/** The server listens on every interface unless it is made not to. */
const ON_LOOPBACK = `data:text/javascript,import { Server } from "node:net";
const { listen } = Server.prototype;
Server.prototype.listen = function (port, ...rest) { return listen.call(this, port, "127.0.0.1", ...rest); };`;

async function install() {
  const env = Deno.env.toObject();
  const [node, npm] = await Promise.all(["node", "npm"].map((name) => findProgram(name, env)));
  if (!node || !npm) return undefined;
  using _lock = await lock(join(FOLDER, "lock"));
  const done = join(FOLDER, "installed");
  if (!await Deno.stat(done).catch(() => null)) {
    const flags = ["--prefix", FOLDER, "--ignore-scripts", "--no-audit", "--no-fund"];
    const { code } = await runProcess([npm, "install", ...flags, `${PACKAGE}@${VERSION}`], {
      env,
      timeoutMs: 300_000,
    });
    if (code !== 0) return undefined;
    await Deno.writeTextFile(done, "");
  }
  const { stdout } = await runProcess([node, "-p", "process.execPath"], { env });
  return { command: stdout.trim(), args: [join(FOLDER, "node_modules", PACKAGE, "dist", "index.js")] };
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
