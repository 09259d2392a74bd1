import assert from "node:assert/strict";
import { GIB } from "../../../src/core/units.ts";
import { byPreference, CATALOG, catalogEntry } from "../../../src/model/choice/catalog.ts";
import type { Gpu, Hardware } from "../../../src/machine/hardware.ts";
import { isOlder } from "../../../src/model/servers/ollama.ts";
import { archivesFor } from "../../../src/setup/ollama/official.ts";
import { place, rankModels, whyFirst } from "../../../src/model/choice/fit.ts";

const gpu = (
  gib: number,
  vendor: Gpu["vendor"] = "nvidia",
  kind: Gpu["kind"] = "dedicated",
  name = "card",
): Gpu => ({
  vendor,
  kind,
  name,
  memoryBytes: gib * GIB,
});
const machine = (ramGib: number, cores: number, ...gpus: Gpu[]): Hardware => ({
  os: "linux",
  arch: "x86_64",
  cpu: "cpu",
  cores,
  memoryBytes: ramGib * GIB,
  gpus,
  wsl: false,
  guesses: [],
});

const firsts: [name: string, Hardware, tag: string, fit: string, why: RegExp][] = [
  ["two cores, whatever the RAM", machine(64, 2), "qwen3.5:2b", "cpu", /slow on this machine/],
  ["a laptop with no GPU", machine(16, 8), "qwen3.5:4b", "cpu", /strongest/],
  ["an integrated GPU", machine(16, 8, gpu(4, "amd", "integrated")), "qwen3.5:4b", "cpu", /strongest/],
  [
    "a 16 GB Mac",
    machine(16, 8, gpu(11.84, "apple", "unified", "Apple M3")),
    "gemma4:12b",
    "gpu",
    /strongest/,
  ],
  ["an 8 GB card with little RAM", machine(8, 8, gpu(8)), "qwen3.5:9b", "gpu", /fits the GPU/],
  ["an 8 GB card with much RAM", machine(32, 16, gpu(8)), "qwen3.6:35b", "split", /experts/],
  ["a 24 GB card", machine(32, 16, gpu(24)), "qwen3.8:27b", "gpu", /strongest/],
  ["two 12 GB cards", machine(16, 16, gpu(12), gpu(12)), "qwen3.8:27b", "gpu", /strongest/],
  ["3 GB of RAM", machine(3, 4), "qwen3.5:0.8b", "cpu", /nothing stronger fits/],
  ["1 GB of RAM", machine(1, 4), "qwen3.5:0.8b", "too_big", /No model fits/],
];
for (const [name, hardware, tag, fit, why] of firsts) {
  Deno.test(`rankModels() gives ${name} ${tag}`, () => {
    const first = rankModels(hardware, 16384)[0]!;
    assert.deepEqual([first.tag, first.fit], [tag, fit]);
    assert.match(whyFirst(first), why);
  });
}

Deno.test("place() counts the context's memory, and unified memory once", () => {
  const model = catalogEntry("qwen3.5:9b")!;
  assert.equal(place(model, machine(16, 8, gpu(8)), 16384).fit, "gpu");
  assert.equal(place(model, machine(16, 8, gpu(8)), 131072).fit, "spills");
  assert.equal(
    place(catalogEntry("gpt-oss:20b")!, machine(16, 8, gpu(12, "apple", "unified")), 16384).fit,
    "too_big",
  );
});

Deno.test("the catalog's entries are whole and distinct", () => {
  assert.equal(new Set(CATALOG.map(({ tag }) => tag)).size, CATALOG.length);
  for (const { tag, sizeGb, activeB, totalB, kvKibPerToken, quality } of CATALOG) {
    assert.ok(sizeGb > 0 && activeB <= totalB && kvKibPerToken > 0 && quality > 0 && quality <= 100, tag);
  }
});

Deno.test("byPreference() puts catalogued quality before size, and what does not fit last", () => {
  const sizes = { "llama2:13b": 7.4e9, "qwen3.5:9b-q4_K_M": 6.6e9, "qwen3.6:27b": 18e9, "tiny:latest": 1e8 };
  const models = Object.entries(sizes).map(([name, sizeBytes]) => ({
    name,
    sizeBytes,
    capabilities: [],
    cloud: false,
  }));
  assert.deepEqual(
    byPreference(models, (model) => model.sizeBytes < 10e9).map(({ name }) => name),
    ["qwen3.5:9b-q4_K_M", "llama2:13b", "tiny:latest", "qwen3.6:27b"],
  );
});

Deno.test("isOlder() compares releases by number", () => {
  const versions = ["0.24.0", "0.32.9", "0.32.12", "0.32.12-rc1", "0.100.0", "0.0.0", undefined];
  assert.deepEqual(versions.filter((version) => isOlder(version, "0.32.12")), ["0.24.0", "0.32.9"]);
});

const archives: [Partial<Hardware>, string[]][] = [
  [{ gpus: [gpu(24)] }, ["ollama-linux-amd64.tar.zst"]],
  [{ gpus: [gpu(24, "amd")] }, ["ollama-linux-amd64.tar.zst", "ollama-linux-amd64-rocm.tar.zst"]],
  [{ gpus: [gpu(2, "amd", "integrated")] }, ["ollama-linux-amd64.tar.zst"]],
  [{ arch: "aarch64", jetpack: 6 }, ["ollama-linux-arm64.tar.zst", "ollama-linux-arm64-jetpack6.tar.zst"]],
  [{ os: "darwin", arch: "aarch64" }, ["ollama-darwin.tgz"]],
  [{ os: "windows", gpus: [gpu(16, "amd")] }, ["ollama-windows-amd64.zip", "ollama-windows-amd64-rocm.zip"]],
  [{ os: "windows", arch: "aarch64" }, ["ollama-windows-arm64.zip"]],
];
Deno.test("archivesFor() picks the release's files for the system and the GPU", () => {
  for (const [hardware, want] of archives) {
    assert.deepEqual(archivesFor({ ...machine(16, 8), ...hardware }), want);
  }
});

Deno.test("rankModels() leaves a tenth of a Mac's GPU memory free", () => {
  for (const ramGib of [8, 16, 24, 32, 48]) {
    for (const limitGib of [ramGib * 2 / 3, ramGib * 0.74]) {
      const { tag, needBytes } = rankModels(
        machine(ramGib, 10, gpu(limitGib, "apple", "unified")),
        16384,
      )[0]!;
      assert.ok(needBytes <= 0.9 * limitGib * GIB, `${tag} on ${ramGib} GB`);
    }
  }
});
