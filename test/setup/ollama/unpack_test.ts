import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { crc32, gzipSync } from "node:zlib";
import { unpack } from "../../../src/setup/ollama/unpack.ts";
import { onLinux, type TarEntry, tarOf, tarZstOf } from "../../support/bare_machine.ts";
import { Project } from "../../support/project.ts";

const unpackIn = (project: Project, ...archives: string[]) =>
  unpack(
    archives.map((name) => project.path(name)),
    project.path("out/ollama"),
    new AbortController().signal,
  );

/** A zip of one stored file. */
function zipOf(name: string, text: string): Uint8Array {
  const numbers = (...values: number[]) => Buffer.from(new Uint32Array(values).buffer);
  const sizes = numbers(crc32(text), text.length, text.length, name.length);
  const local = Buffer.concat([numbers(0x04034b50, 20), Buffer.alloc(6), sizes, Buffer.from(name + text)]);
  const central = Buffer.concat([
    numbers(0x02014b50, 0x140014, 0, 0),
    sizes,
    Buffer.alloc(14),
    Buffer.from(name),
  ]);
  return Buffer.concat([
    local,
    central,
    numbers(0x06054b50, 0, 0x10001, central.length, local.length),
    Buffer.alloc(2),
  ]);
}

Deno.test(
  "unpack() keeps modes and chains of links, and lays a second archive over the first",
  onLinux,
  async () => {
    await using project = await Project.create({
      "base.tar.zst": await tarZstOf([
        ["bin/ollama", "program"],
        ["lib/libx.so", { link: "libx.so.1" }],
        ["lib/libx.so.1", { link: "../lib/libx.so.1.0" }],
        ["lib/libx.so.1.0", "\0".repeat(5e6)],
      ]),
      "rocm.tgz": gzipSync(await tarOf([["lib/rocm/liby.so", "y"]])),
    });
    await unpackIn(project, "base.tar.zst", "rocm.tgz");
    assert.equal((await Deno.stat(project.path("out/ollama/bin/ollama"))).mode! & 0o100, 0o100);
    assert.equal((await Deno.stat(project.path("out/ollama/lib/libx.so"))).size, 5e6);
    assert.equal(await project.read("out/ollama/lib/rocm/liby.so"), "y");
  },
);

const escapes: Record<string, (outside: string) => TarEntry[]> = {
  "a path that climbs": () => [["../victim", "changed"]],
  "an absolute path": (outside) => [[`${outside}/victim`, "changed"]],
  "a link that climbs": () => [["bin/link", { link: "../../victim" }]],
  "an absolute link": (outside) => [["link", { link: outside }], ["link/victim", "changed"]],
  "a link that is placed outside": () => [["../victim", { link: "ollama" }]],
  "a link that climbs through another": () => [["here", { link: "." }], ["link", { link: "here/../victim" }]],
  "a link that stands in another": () => [["a/up", { link: ".." }], ["a/up/link", { link: "../victim" }]],
  "a hard link": () => [["link", { hardLink: "../victim" }]],
};
for (const [name, entries] of Object.entries(escapes)) {
  Deno.test(`unpack() refuses ${name}`, onLinux, async () => {
    await using project = await Project.create({ "out/victim": "mine" });
    await project.write({ "bad.tar.zst": await tarZstOf(entries(project.path("out"))) });
    await assert.rejects(unpackIn(project, "bad.tar.zst"));
    assert.equal(await project.read("out/victim"), "mine");
  });
}

Deno.test("unpack() reads a zip, and refuses one that climbs", async () => {
  await using project = await Project.create({
    "good.zip": zipOf("lib/ggml.dll", "library"),
    "bad.zip": zipOf("..\\victim", "changed"),
    "out/victim": "mine",
  });
  await unpackIn(project, "good.zip");
  assert.equal(await project.read("out/ollama/lib/ggml.dll"), "library");
  await assert.rejects(unpackIn(project, "bad.zip"), /invalid relative path/);
  assert.equal(await project.read("out/victim"), "mine");
});
