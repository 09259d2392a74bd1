import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { readText } from "../../src/cli/read_text.ts";
import { runProcess, shellArgv } from "../../src/core/process.ts";
import { printableJson } from "../../src/core/text.ts";
import { packetFor } from "../../src/packet/each.ts";
import { packetFromKeys } from "../../src/packet/keys.ts";
import { resolvePackets } from "../../src/tasks/exec/resolve_packet.ts";
import { PathGuard } from "../../src/workspace/guard.ts";
import { Project } from "../support/project.ts";

Deno.test("readText() refuses what is not Unicode, and names the line", async () => {
  await using project = await Project.create({
    "1252.md": Buffer.from("---\r\nfiles: a.py\r\n---\r\nSay caf\xe9.", "latin1"),
    "gbk.md": Buffer.from("a\n\xd6\xd0\xce\xc4", "latin1"),
    "utf16.md": Buffer.from("\ufeffcafé\r\n", "utf16le"),
  });
  const read = (name: string) => readText(project.path(name), new AbortController().signal);
  await assert.rejects(read("1252.md"), { status: "invalid", message: /1252\.md:4 is not UTF-8/ });
  await assert.rejects(read("gbk.md"), { message: /gbk\.md:2 is not UTF-8/, fix: /Save it as UTF-8/ });
  assert.equal(await read("utf16.md"), "café\n");
});

Deno.test("a packet's path is the one on disk, a plainly new one, or refused", async () => {
  await using project = await Project.create({
    "calc.py": "",
    "café.py": "",
    "src/a b.py": "",
    Makefile: "",
  });
  const guard = await PathGuard.open(project.root);
  const resolve = async (files: string) =>
    (await resolvePackets(guard, [{ packet: packetFromKeys({ files }, "Go.", "p"), text: "" }]))[0].files[0]
      .path;
  const taken = [
    ["“calc.py”", "calc.py"],
    ["‘calc.py#add’", "calc.py"],
    ["cafe\u0301.py", "café.py"],
    ["src/a b.py", "src/a b.py"],
    ["src/v1.2 notes.md", "src/v1.2 notes.md"],
    ["calc2.py", "calc2.py"],
    ["new/Calc.py", "new/Calc.py"],
  ];
  for (const [written, path] of taken) assert.equal(await resolve(written), path);
  const ignoresCase = await Deno.stat(project.path("CALC.py")).then(() => true, () => false);
  for (const [written, path] of [["Calc.py", "calc.py"], ["SRC/new.py", "src/new.py"]]) {
    if (ignoresCase) assert.equal(await resolve(written), path);
    else await assert.rejects(resolve(written), { status: "invalid", fix: new RegExp(`^Write ${path}\\.`) });
  }
  for (const written of ["calc.py,", "calc\u200b.py", "“calc.py”#add"]) {
    await assert.rejects(resolve(written), { fix: /^Write calc\.py\./ });
  }
  await assert.rejects(resolve("calc.py test_calc.py"), { fix: /\[calc\.py, test_calc\.py\]/ });
  await assert.rejects(resolve("Makefile new.c"), { fix: /\[Makefile, new\.c\]/ });
});

const filled = (test: string, name: string) =>
  packetFor(packetFromKeys({ each: "*", test }, "Go.", "p"), name, "linux").checks.test[0];

Deno.test(
  "{file} stays text for every shell that reads it",
  { ignore: Deno.build.os === "windows" },
  async () => {
    const commands = [
      "printf %s {file}",
      'printf %s "{file}"',
      'sh -c "printf %s {file}"',
      `sh -c 'printf %s "{file}"'`,
      `env /bin/sh -e -c "printf %s '{file}'"`,
      'sh -ec "printf %s \\"{file}\\""',
      `sh -c "sh -c 'printf %s {file}'"`,
      `sh -c 'printf %s "$1"' sh {file}`,
    ];
    for (const name of ["$(echo ran).py", "`echo ran`.py", `it's "a" b;c.py`, "$id.tsx"]) {
      for (const command of commands) {
        const { output } = await runProcess(shellArgv(filled(command, name)), {
          env: { PATH: "/usr/bin:/bin" },
        });
        assert.equal(output, name, filled(command, name));
      }
    }
  },
);

Deno.test("{file} is refused where a name could be read as code", () => {
  const commands = ['watch "cat {file}"', 'echo "$(cat {file})"', "eval cat {file}", "echo cat {file} | sh"];
  for (const command of commands) {
    assert.throws(() => filled(command, "$(echo ran).py"), /could be run as code/, command);
    assert.equal(filled(command, "a.py"), command.replace("{file}", "a.py"));
  }
});

Deno.test("printableJson() escapes every control, and reads back the same", () => {
  const value = { text: "a\x1b\x7f\x9b\u202e\u2066\u200f\u2028é" };
  assert.equal(printableJson(value), String.raw`{"text":"a\u001b\u007f\u009b\u202e\u2066\u200f\u2028é"}`);
  assert.deepEqual(JSON.parse(printableJson(value)), value);
});
