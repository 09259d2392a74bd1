// Sets this machine up, then has the real model make the change in examples/clamp, in a scratch copy.
// Its arguments go to `lex setup`, as in `deno task demo --model qwen3.5:4b --agents none`.
import { cp } from "node:fs/promises";
import { join } from "node:path";
import { write } from "../src/cli/output.ts";
import { lexFolders } from "../src/core/config/folders.ts";
import { runAttached } from "../src/core/process.ts";
import { selfArgv } from "../src/core/runtime.ts";
import { managedServer, stopServer } from "../src/model/servers/managed_server.ts";
import { openJob } from "../src/run/open_job.ts";

const env = Deno.env.toObject();
const managedPid = async (): Promise<number | undefined> => (await managedServer(lexFolders(env)))?.pid;

async function demo(cwd: string): Promise<number> {
  await cp(join(import.meta.dirname!, "..", "examples", "clamp"), cwd, { recursive: true });
  const commands = [
    ["setup", "--yes", ...Deno.args],
    ["exec", "packet.md", "--apply"],
    ["show", "last", "--diff"],
    ["runs"],
  ];
  for (const args of commands) {
    write(Deno.stdout, `\n$ lex ${args.join(" ")}\n`);
    const code = await runAttached([...selfArgv(), ...args], { env, cwd });
    if (code !== 0) return code;
  }
  return 0;
}

// Ctrl-C reaches lex too, which then ends with 130; this process stays to clean up.
Deno.addSignalListener("SIGINT", () => {});
const earlierPid = await managedPid();
const cwd = await Deno.makeTempDir({ prefix: "lex-demo-" });
try {
  Deno.exitCode = await demo(cwd);
} finally {
  // A server that the demo started is not left running. The next run starts it again.
  if (await managedPid() !== earlierPid) {
    await stopServer(await openJob({ cwd, env, signal: new AbortController().signal, emit() {} }));
  }
  await Deno.remove(cwd, { recursive: true });
}
