import assert from "node:assert/strict";
import { describe } from "../../../src/core/events/describe.ts";
import type { LexEvent } from "../../../src/core/events/event.ts";
import { pullModel } from "../../../src/model/servers/ollama_library.ts";
import { parseHubName, selectFiles } from "../../../src/setup/models/hub_files.ts";
import { switchModel } from "../../../src/setup/models/switch_model.ts";
import { transferMeter } from "../../../src/setup/transfer_meter.ts";
import { BareMachine, FileHost, serveLibrary } from "../../support/bare_machine.ts";
import { ScriptedServer } from "../../support/scripted_server.ts";

const SAMPLE = "def merge(left, right):\n    return sorted(left + right)\n";

Deno.test("switchModel() pulls from the mirror, measures, and saves beside the user's own lines", async () => {
  await using server = new ScriptedServer([SAMPLE]);
  await using machine = await BareMachine.create(server);
  const { project } = machine;
  const { pulls } = serveLibrary(server);
  await project.configure("# tuned by hand\nnum_ctx: 4096\n");
  const adopted = await switchModel(await project.job(), "other:3b");
  assert.deepEqual(pulls, ["http://127.0.0.1:1/library/other:3b"]);
  assert.deepEqual(server.models.map(({ name }) => name), ["scripted:1b", "other:3b"]);
  assert.ok(adopted.pulled && adopted.tokensPerSecond! > 0);
  assert.equal(server.loads[0]!.options.num_ctx, 4096);
  assert.equal(
    await Deno.readTextFile(`${project.lexHome}/config.yaml`),
    "# tuned by hand\nnum_ctx: 4096\nmodel: other:3b\n",
  );
  assert.ok(project.events.some((event) => describe(event)?.text === "Pulling other:3b (2 MB)"));
});

Deno.test("switchModel() warns of a model that will not fit, of an old Ollama, and of a setting that wins", async () => {
  await using server = new ScriptedServer([SAMPLE]);
  await using machine = await BareMachine.create(server);
  server.models = [{ name: "huge:9t", size: 9e12 }];
  server.routes["/api/show"] = () => Response.json({ capabilities: ["completion"], requires: "0.40.0" });
  machine.project.env.LEX_MODEL = "other";
  const { warnings, pulled } = await switchModel(await machine.project.job(), "huge:9t");
  assert.equal(pulled, false);
  assert.match(warnings.join("\n"), /will not fit.*\n.*needs Ollama 0\.40\.0.*\nLEX_MODEL sets model too/);
});

const layer = { status: "pulling 1a2b", digest: "sha256:1a2b", total: 1000, completed: 10 };
const refusals: [name: string, tag: string, pull: object[], want: RegExp][] = [
  ["a cloud tag", "gpt-oss:120b-cloud", [], /cloud model/],
  ["a cloud model under another name", "alias:1b", [], /cloud model/],
  ["an embedding model", "embed:1b", [], /cannot chat/],
  ["a model that will not load", "broken:1b", [], /more system memory/],
  ["what is no tag", "two words", [], /not a model's tag/],
  ["half a hub name", "hf:../../etc", [], /does not name a model on Hugging Face/],
  [
    "a tag that does not exist",
    "no:1b",
    [{ error: "pull model manifest: file does not exist" }],
    /library has no model/,
  ],
  [
    "a model that needs a newer Ollama",
    "new:1b",
    [{ error: "pull model manifest: 412: newer version" }],
    /too old/,
  ],
  [
    "a library out of reach",
    "far:1b",
    [{ error: "pull model manifest: dial tcp: i/o timeout" }],
    /cannot be reached/,
  ],
  ["a pull that ends without success", "cut:1b", [layer], /without finishing/],
  ["a model larger than the disk", "vast:1b", [{ ...layer, total: 1e15 }, { status: "success" }], /of disk/],
];
for (const [name, tag, pull, want] of refusals) {
  Deno.test(`switchModel() saves nothing for ${name}`, async () => {
    await using server = new ScriptedServer();
    await using machine = await BareMachine.create(server);
    server.models = [
      { name: "alias:1b", remote_host: "https://cloud.invalid" },
      { name: "embed:1b", capabilities: ["embedding"] },
      { name: "broken:1b", unloadable: "model requires more system memory" },
    ];
    const { pulls } = serveLibrary(server, pull);
    await assert.rejects(switchModel(await machine.project.job(), tag), want);
    assert.equal(pulls.length, Math.min(1, pull.length));
    assert.equal((await machine.project.job()).config.settings.model, undefined);
  });
}

Deno.test("pullModel() gives up on a library that stays silent", async () => {
  await using server = new ScriptedServer();
  const opening = new TextEncoder().encode('{"status":"pulling manifest"}\n');
  server.routes["/api/pull"] = () =>
    new Response(new ReadableStream({ start: (body) => body.enqueue(opening) }));
  const lines = pullModel(
    { api: "ollama", url: server.url },
    "a:1b",
    "http://127.0.0.1:1",
    new AbortController().signal,
    50,
  );
  await assert.rejects(Array.fromAsync(lines), { code: "library_unreachable" });
});

const SAFETENSORS = { "config.json": "{}", "tokenizer.json": "words", "model.safetensors": "weights" };

Deno.test("switchModel() prefers the maker's GGUF, and downloads no weights that Ollama cannot convert", async () => {
  await using server = new ScriptedServer();
  await using machine = await BareMachine.create(server);
  await using hub = new FileHost();
  const library = serveLibrary(server);
  for (const name of ["Owner/Plain", "Owner/Both"]) hub.hub(name, SAFETENSORS);
  hub.hub("Owner/Both-GGUF", { "both-q4_k_m.gguf": "four", "both-q5_0.gguf": "five" });
  machine.project.env.HF_ENDPOINT = hub.url;
  const get = async (tag: string) => await switchModel(await machine.project.job(), tag, { measure: false });

  library.withoutTokenizer = [{ status: "converting model" }, { error: 'unsupported architecture "NewLM"' }];
  await assert.rejects(get("hf:Owner/Plain"), { message: /architecture "NewLM"/, fix: /GGUF build/ });
  library.withoutTokenizer = [{ error: 'unsupported quantize type "q8_0"' }];
  await assert.rejects(get("hf:Owner/Plain"), /imports only GGUF files/);
  for (const tag of ["hf:Owner/Both", "hf:Owner/Both:q5_0"]) await get(tag);
  assert.deepEqual(
    library.created.map(({ model, files, quantize }) => [model, Object.keys(files), quantize]),
    [
      ["hf.co/Owner/Both", ["both-q4_k_m.gguf"], undefined],
      ["hf.co/Owner/Both:q5_0", ["both-q5_0.gguf"], undefined],
    ],
  );
  assert.deepEqual(hub.requests.filter(({ path }) => path.endsWith(".safetensors")), []);
});

Deno.test("switchModel() imports from HF_ENDPOINT, whose token does not follow a redirect", async () => {
  await using server = new ScriptedServer([SAMPLE]);
  await using machine = await BareMachine.create(server);
  await using hub = new FileHost();
  await using cdn = new FileHost();
  const library = serveLibrary(server);
  cdn.hub("Owner/Tiny", { "README.md": "unwanted", ...SAFETENSORS });
  hub.redirectTo = cdn.url;
  Object.assign(machine.project.env, { HF_ENDPOINT: hub.url, HF_TOKEN: "made-up" });

  assert.equal((await switchModel(await machine.project.job(), "hf:Owner/Tiny")).model, "hf.co/Owner/Tiny");
  assert.deepEqual(
    Object.values(library.created[0]!.files).map((digest) => library.blobs.get(digest)),
    Object.values(SAFETENSORS),
  );
  assert.equal(library.created[0]!.quantize, "q8_0");
  assert.deepEqual(
    new Set(hub.requests.map((request) => request.authorization)),
    new Set(["Bearer made-up"]),
  );
  assert.deepEqual(new Set(cdn.requests.map((request) => request.authorization)), new Set([null]));
  assert.equal(
    (await switchModel(await machine.project.job(), "hf:Owner/Tiny", { measure: false })).pulled,
    false,
  );
  await assert.rejects(
    switchModel(await machine.project.job(), "hf:Owner/Absent"),
    /does not serve Owner\/Absent/,
  );
});

const GGUFS = ["m-q4_k_m-00001-of-00002.gguf", "mmproj-Q4_K_M.gguf", "m-q4_k_m.gguf", "m-Q8_0.gguf"];
const selections: [tag: string, paths: string[], want: string | RegExp][] = [
  ["hf:a/b", GGUFS, "m-q4_k_m.gguf"],
  ["hf:a/b:q8_0", GGUFS, "m-Q8_0.gguf"],
  ["hf:a/b:q2_k", GGUFS, /has no q2_k file/],
  [
    "hf:a/b",
    ["model-1.safetensors", "model-2.safetensors", "model/../../x.safetensors"],
    "model-1.safetensors model-2.safetensors q4_K_M",
  ],
  ["hf:a/b:q5_0", ["model.safetensors"], /cannot quantise/],
  ["hf:a/b", ["pytorch_model.bin"], /holds no weights/],
];
Deno.test("selectFiles() takes one GGUF, or the safetensors", () => {
  for (const [tag, paths, want] of selections) {
    const select = () => {
      const { files, quantize = "" } = selectFiles(
        paths.map((path) => ({ path, size: 4e9 })),
        parseHubName(tag),
      );
      return [...files.map(({ path }) => path), quantize].join(" ").trim();
    };
    if (typeof want === "string") assert.equal(select(), want);
    else assert.throws(select, want);
  }
});

Deno.test("the progress bar shows speed and time left, and does not count resumed bytes as speed", () => {
  const events: LexEvent[] = [];
  const clock = [0, 10, 2000];
  const show = transferMeter((event) => events.push(event), "m:1b", () => clock.shift()!);
  for (const bytes of [980e6, 981e6, 1000e6]) show(bytes, 2e9);
  assert.equal(events.length, 2);
  assert.equal(
    describe(events[1]!)!.text,
    "██████████░░░░░░░░░░ 50% of 2.0 GB · 10 MB/s · 1m 40s left · m:1b",
  );
});
