import assert from "node:assert/strict";
import { asOneCmdLine } from "../../src/core/cmd_line.ts";
import { mixedDecoder } from "../../src/core/decode_output.ts";
import { userEnvironment } from "../../src/core/platform.ts";

const commands: [name: string, command: string, want: string | RegExp][] = [
  ["leaves one line as it is", "echo f(x\n", "echo f(x"],
  ["stops at the first line that fails", "a || b\r\n\r\n  npm test\n", "(a || b) && (npm test)"],
  ["drops comments", "rem it's (first\na\n# b\n:: c\nremove", "(a) && (remove)"],
  ["joins a line that is continued", "pytest ^\n-q\nmypy", "(pytest -q) && (mypy)"],
  ["lets a bracket be quoted or escaped", 'a ")"\nb ^(', '(a ")") && (b ^()'],
  ["refuses a quote over two lines", 'python -c "\nassert False\n"', /next line of a command: python -c "$/],
  ["refuses a block over two lines", "if exist a (\nb\n)", /next line of a command: if exist a \($/],
];
for (const [name, command, want] of commands) {
  Deno.test(`asOneCmdLine() ${name}`, () => {
    if (typeof want === "string") assert.equal(asOneCmdLine(command), want);
    else assert.throws(() => asOneCmdLine(command), want);
  });
}

Deno.test("mixedDecoder() reads UTF-8 across pieces, and a code page between them", async () => {
  const pieces = [[0x63, 0xc3], [0xa9, 0x20], [0x63, 0xe9, 0x20], [0xe2, 0x86, 0x92]];
  const text = ReadableStream.from(pieces.map((bytes) => new Uint8Array(bytes)))
    .pipeThrough(mixedDecoder((bytes) => new TextDecoder("windows-1252").decode(bytes)));
  assert.equal((await Array.fromAsync(text)).join(""), "cé cé →");
});

Deno.test("userEnvironment() spells PATH one way, and leaves out Deno's stand-in for Node", () => {
  const shimmed = { DENO_NODE_SHIM_ACTIVE: "1", A: "a" };
  assert.deepEqual([
    userEnvironment({ ...shimmed, Path: "C:\\deno\\node_compat_bin;C:\\bin" }, "windows"),
    userEnvironment({ ...shimmed, PATH: "/deno/node_compat_bin:/bin", Path: "other" }, "linux"),
    userEnvironment({ PATH: "/bin:/usr/bin" }, "darwin"),
  ], [{ A: "a", PATH: "C:\\bin" }, { A: "a", PATH: "/bin", Path: "other" }, { PATH: "/bin:/usr/bin" }]);
});
