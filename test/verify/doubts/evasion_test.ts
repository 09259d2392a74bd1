import assert from "node:assert/strict";
import { exitProbe } from "../../../src/verify/doubts/evasion.ts";

const probed = (path: string, code: string) => {
  const after = exitProbe([{ path, before: null, after: new TextEncoder().encode(code) }])?.[0]?.after;
  return after ? new TextDecoder().decode(after) : undefined;
};

Deno.test("exitProbe() knows the clean exits of each language, in source files alone", () => {
  assert.equal(
    probed("a.py", "sys.exit(None)\nraise SystemExit\r\n"),
    "sys.exit(97)\nraise SystemExit(97)\r\n",
  );
  assert.equal(probed("a.rb", "exit!(0)"), "exit(97)");
  assert.equal(probed("a.mjs", "process.reallyExit(0)"), "process.reallyExit(97)");
  assert.equal(probed("a.go", "os.Exit(0)"), "os.Exit(97)");
  assert.equal(probed("a.lua", "os.exit()"), "os.exit(97)");
  assert.equal(probed("a.sh", "python -c 'quit()'"), "python -c 'quit(97)'");
  assert.equal(probed("a.py", "sys.exit(1)"), undefined);
  assert.equal(probed("a.md", "sys.exit(0)"), undefined);
});
