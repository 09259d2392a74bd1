import assert from "node:assert/strict";
import { join } from "node:path";
import { parseAddress } from "../../src/core/config/address.ts";
import { lexFolders } from "../../src/core/config/folders.ts";
import { saveSetting } from "../../src/core/config/load.ts";
import { configuredEndpoint } from "../../src/model/servers/endpoint.ts";
import { Project } from "../support/project.ts";

const addresses = [
  ["127.0.0.1", "http://127.0.0.1:11434"],
  ["localhost:8080", "http://127.0.0.1:8080"],
  [' "http://LOCALHOST:11434/" ', "http://127.0.0.1:11434"],
  ["0.0.0.0", "http://127.0.0.1:11434"],
  ["0.0.0.0:9000", "http://127.0.0.1:9000"],
  [":9000", "http://127.0.0.1:9000"],
  ["9000", "http://127.0.0.1:9000"],
  ["::", "http://127.0.0.1:11434"],
  ["[::]:9000", "http://127.0.0.1:9000"],
  ["::1", "http://[::1]:11434"],
  ["[::1]", "http://[::1]:11434"],
  ["http://box.example", "http://box.example"],
  ["https://box.example/llm/", "https://box.example/llm"],
  ["box.example/llm", "http://box.example:11434/llm"],
];
for (const [written, want] of addresses) {
  Deno.test(`parseAddress() reads ${written}`, () =>
    assert.equal(parseAddress(written, "OLLAMA_HOST"), want));
}
for (const written of ["ftp://box", "box:99999", "two words", "http://me:secret@box"]) {
  Deno.test(`parseAddress() refuses ${written}`, () => {
    assert.throws(
      () => parseAddress(written, "OLLAMA_HOST"),
      (e) => /^OLLAMA_HOST/.test(e.message) && !/secret/.test(e.message),
    );
  });
}

Deno.test("lexFolders() follows each system, unless LEX_HOME is set", () => {
  assert.equal(lexFolders({ HOME: "/h" }, "linux").config, "/h/.config/lex");
  assert.equal(lexFolders({ HOME: "/h", XDG_CACHE_HOME: "/c" }, "linux").cache, "/c/lex");
  assert.equal(lexFolders({ HOME: "/h" }, "darwin").data, "/h/Library/Application Support/lex");
  assert.equal(lexFolders({ USERPROFILE: "C:\\U" }, "windows").config, "C:\\U\\AppData\\Roaming\\lex");
  assert.deepEqual(lexFolders({ HOME: "/h", LEX_HOME: "/x" }, "linux"), {
    config: "/x",
    data: "/x",
    cache: "/x/cache",
  });
});

Deno.test("a flag outranks the environment, which outranks the repository, which outranks the user's file", async () => {
  await using project = await Project.create();
  const model = async (flags = {}) => (await project.job(flags)).config.settings.model;
  await project.configure("model: user\n");
  assert.equal(await model(), "user");
  await project.write({ ".lex.yaml": "model: repository\n" });
  assert.equal(await model(), "repository");
  project.env.LEX_MODEL = "environment";
  assert.equal(await model(), "environment");
  assert.equal(await model({ model: "flag" }), "flag");
});

Deno.test("a repository cannot set a server, the sandbox or a program, and each such key is named", async () => {
  const keys = {
    ollama_url: "http://127.0.0.1:9",
    server: "http://127.0.0.1:9",
    allow_remote: true,
    sandbox: "off",
    auditor: "claude",
    grants: { "/": { ports: [9] } },
  };
  await using project = await Project.create({ ".lex.yaml": JSON.stringify({ ...keys, num_ctx: 4096 }) });
  const { settings, sources, warnings } = (await project.job()).config;
  assert.equal(settings.num_ctx, 4096);
  for (const key of Object.keys(keys)) {
    assert.ok(!sources[key].endsWith(".lex.yaml"), key);
    assert.ok(warnings.some((warning) => warning.includes(`"${key}" is ignored`)), key);
  }
});

Deno.test("local-executor's config.json is valid as it is", async () => {
  await using project = await Project.create();
  const old = {
    ollama_url: "http://localhost:11434",
    model: "a:1b",
    fallback_model: null,
    num_ctx: 8192,
    temperature: 0.2,
    keep_alive: "10m",
    timeout_seconds: 60,
    think: false,
  };
  await project.configure(JSON.stringify(old, null, "\t"));
  const { settings, warnings } = (await project.job()).config;
  assert.deepEqual([settings.model, settings.num_ctx, settings.keep_alive, warnings], [
    "a:1b",
    8192,
    "10m",
    [],
  ]);
});

for (
  const [text, want] of [
    ["model: a\nnum_ctx: lots\n", /config\.yaml:2: num_ctx cannot be "lots"/],
    ["model: [a\n", /config\.yaml:\d: not valid YAML/],
    ["- a\n", /expected keys and values/],
    ["version: 99\n", /newer lex/],
  ]
) {
  Deno.test(`a bad configuration is named: ${JSON.stringify(text)}`, async () => {
    await using project = await Project.create();
    await project.configure(text);
    await assert.rejects(project.job(), { status: "invalid", message: want });
  });
}

Deno.test("an unknown setting names the nearest known one", async () => {
  await using project = await Project.create({ ".lex.yaml": "temprature: 1\n" });
  assert.match((await project.job()).config.warnings[0], /\.lex\.yaml:1: .*"temperature"/);
});

Deno.test("saveSetting() keeps comments, and refuses a bad value", async () => {
  await using project = await Project.create();
  await project.configure("# mine\nnum_ctx: 4096 # small\n");
  const { folders } = (await project.job()).config;
  await saveSetting(folders, ["model"], "a:1b");
  await assert.rejects(saveSetting(folders, ["num_ctx"], -1), { status: "invalid" });
  assert.equal(
    await Deno.readTextFile(join(project.lexHome, "config.yaml")),
    "# mine\nnum_ctx: 4096 # small\nmodel: a:1b\n",
  );
});

Deno.test("a server beyond loopback needs allow_remote, and Ollama's cloud is never used", async () => {
  await using project = await Project.create();
  const endpoint = async (host: string) => {
    project.env.OLLAMA_HOST = host;
    return configuredEndpoint(await project.job());
  };
  await assert.rejects(endpoint("box.example"), { fix: /allow_remote: true/ });
  await assert.rejects(endpoint("127.0.0.1.example"), { status: "invalid" });
  await project.configure("allow_remote: true\n");
  assert.equal((await endpoint("box.example")).url, "http://box.example:11434");
  await assert.rejects(endpoint("ollama.com"), { message: /cloud/ });
});

Deno.test("a number or a boolean may stand in quotes, and a name stays text", async () => {
  await using project = await Project.create();
  await project.configure(
    'num_ctx: "8192"\ntemperature: "0.5"\nthink: "true"\nallow_remote: "false"\nmodel: "7"\n',
  );
  assert.partialDeepStrictEqual((await project.job()).config.settings, {
    num_ctx: 8192,
    temperature: 0.5,
    think: true,
    allow_remote: false,
    model: "7",
  });
  await project.configure('num_ctx: "12"\n');
  await assert.rejects(project.job(), /num_ctx cannot be "12"/);
});
