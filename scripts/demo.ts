// Sets this machine up, then has the real model mend the failing tests of examples/shop, in a scratch copy.
// Its arguments go to `lex setup`, as in `deno task demo --model qwen3.5:4b`.
import { write } from "../src/cli/output.ts";
import { lexFolders } from "../src/core/config/folders.ts";
import { runAttached } from "../src/core/process.ts";
import { selfArgv } from "../src/core/runtime.ts";
import { managedServer, stopServer } from "../src/model/servers/managed_server.ts";
import { openJob } from "../src/run/open_job.ts";
import { copySample, SAMPLE_COMMANDS } from "./sample.ts";

const env = Deno.env.toObject();
const managedPid = async (): Promise<number | undefined> => (await managedServer(lexFolders(env)))?.pid;

async function demo(cwd: string): Promise<number> {
  // The last --agents counts, so the user's coding agents stay as they are unless the arguments name some.
  const setup = ["setup", "--yes", "--skip-verify", "--agents", "none", ...Deno.args];
  for (const args of [setup, ...SAMPLE_COMMANDS]) {
    write(Deno.stdout, `\n$ lex ${args.join(" ")}\n`);
    const code = await runAttached([...selfArgv(), ...args], { env, cwd });
    if (code !== 0) return code;
  }
  return 0;
}

write(
  Deno.stdout,
  "The demo downloads Ollama and a model, if this machine has none, and then works in a scratch folder.\n" +
    "`lex uninstall` removes what it set up.\n",
);
// Ctrl-C reaches lex too, which then ends with 130; this process stays to clean up.
Deno.addSignalListener("SIGINT", () => {});
const earlierPid = await managedPid();
await using sample = await copySample();
try {
  Deno.exitCode = await demo(sample.path);
} finally {
  // A server that the demo started is not left running. The next run starts it again.
  if (await managedPid() !== earlierPid) {
    await stopServer(
      await openJob({ cwd: sample.path, env, signal: new AbortController().signal, emit() {} }),
    );
  }
}
