import assert from "node:assert/strict";
import * as fc from "fast-check";
import { shellQuote } from "../../src/core/platform.ts";
import { runProcess, shellArgv, startProcess } from "../../src/core/process.ts";
import { eventually } from "../support/needs.ts";

const posix = { ignore: Deno.build.os === "windows" };
const env = { PATH: Deno.env.get("PATH") };
const sh = (command: string, options = {}) => runProcess(shellArgv(command), { env, ...options });

Deno.test("runProcess() gives input, and returns both streams and the code", posix, async () => {
  const { code, stdout, stderr } = await sh("cat; echo no >&2; exit 3", { input: "été" });
  assert.deepEqual([code, stdout, stderr], [3, "été", "no\n"]);
});

Deno.test("runProcess() inherits no environment", posix, async () => {
  assert.equal((await sh('echo "[$HOME]"')).stdout, "[]\n");
});

Deno.test("runProcess() answers 127 for a program that does not exist", async () => {
  assert.equal((await runProcess(["no-such-program"], { env })).code, 127);
});

Deno.test("runProcess() keeps the start and the end of a flood", posix, async () => {
  const { output } = await sh("echo first; yes | head -c 5000000; echo last", { maxOutputBytes: 1000 });
  assert.ok(output.length < 1100);
  assert.match(output, /^first\n[^]*left out[^]*last\n$/);
});

Deno.test("runProcess() stops at the time limit", posix, async () => {
  assert.equal((await sh("sleep 600", { timeoutMs: 50 })).timedOut, true);
});

Deno.test("stop() ends the grandchildren too", posix, async () => {
  const running = startProcess(shellArgv("sleep 600 & echo $!; wait"), { env });
  const pid = (await eventually(() => running.outputSoFar())).trim();
  running.stop();
  await running.result;
  await eventually(
    async () => !/^[^Z]/.test((await sh(`ps -o stat= -p ${pid}`)).stdout.trim()),
    "the grandchild to end",
  );
});

Deno.test("shellQuote() keeps any text one word", posix, async () => {
  const words = await fc.sample(fc.string({ unit: fc.constantFrom(..."a '\"$`\\;*~#\n!(é") }), {
    numRuns: 200,
    seed: 1,
  });
  const { stdout } = await sh(`printf '%s\\0' ${words.map((word) => shellQuote(word)).join(" ")}`);
  assert.deepEqual(stdout.split("\0").slice(0, -1), words);
});
