import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { checkListing } from "../../scripts/release/embedded.ts";
import { launcher } from "../../scripts/release/launcher.ts";
import { releaseIn, ROOT } from "../../scripts/release/project.ts";
import { TARGETS } from "../../scripts/release/targets.ts";
import { runProcess } from "../../src/core/process.ts";
import { outlivingScoop } from "../../src/core/runtime.ts";
import { needs } from "../support/needs.ts";
import { packedRelease } from "./release_server.ts";

const REPOSITORY = "https://example.invalid/someone/tool";
const files = await packedRelease("1.2.3", REPOSITORY);
const sha256 = (name: string) => createHash("sha256").update(files.get(name)!).digest("hex");
const address = (name: string) => `${REPOSITORY}/releases/download/v1.2.3/${name}`;

Deno.test("SHA256SUMS covers every other file of a release", () => {
  const names = [...files.keys()].filter((name) => name !== "SHA256SUMS");
  assert.equal(names.length, TARGETS.length + 5);
  assert.equal(`${files.get("SHA256SUMS")}`, names.map((name) => `${sha256(name)}  ${name}\n`).join(""));
});

Deno.test("the formula gives each system its own archive and checksum", () => {
  const words = `${files.get("local-executor.rb")}`.match(/on_\w+|(?<=(url|sha256) ")[^"]+/g);
  const blocks = (system: string) =>
    [["on_intel", "x86_64"], ["on_arm", "aarch64"]].flatMap(([block, cpu]) => {
      const name = `local-executor-${cpu}-${system}.tar.gz`;
      return [block, address(name), sha256(name)];
    });
  assert.deepEqual(words?.filter((word) => !word.startsWith("on_s")), [
    "on_macos",
    ...blocks("apple-darwin"),
    "on_linux",
    ...blocks("unknown-linux-gnu"),
  ]);
});

Deno.test("the Scoop manifest gives each CPU its own archive and checksum", () => {
  const entry = (cpu: string) => {
    const name = `local-executor-${cpu}-pc-windows-msvc.zip`;
    return { url: address(name), hash: sha256(name) };
  };
  assert.partialDeepStrictEqual(JSON.parse(`${files.get("local-executor.json")}`), {
    version: "1.2.3",
    homepage: REPOSITORY,
    architecture: { "64bit": entry("x86_64"), arm64: entry("aarch64") },
    autoupdate: { hash: { url: `${REPOSITORY}/releases/download/v$version/SHA256SUMS` } },
  });
});

Deno.test("a release takes its address from the workflow, and outside one names none", async () => {
  const workflow = { GITHUB_SERVER_URL: "https://example.invalid", GITHUB_REPOSITORY: "someone/tool" };
  assert.equal(releaseIn(workflow).repository, REPOSITORY);
  const local = await packedRelease("1.2.3", releaseIn({}).repository);
  assert.deepEqual([...files.keys()].filter((name) => !local.has(name)), [
    "local-executor.json",
    "local-executor.rb",
  ]);
  assert.match(`${local.get("install.sh")}`, /^repository=''$/m);
});

Deno.test("the release workflow builds every target", async () => {
  const workflow = await Deno.readTextFile(`${ROOT}/.github/workflows/release.yml`);
  assert.deepEqual(workflow.match(/(?<=target: )[\w-]+/g), TARGETS.map(({ triple }) => triple));
});

const LISTING = `local-executor
├─┬ assets (9KB)
│ ├── catalog.json (5KB)
│ └── prompts/* (4KB)
├── grammars/* (19.5MB - 19.4MB unique)
└─┬ src (2MB)
  ├── main.js (1MB)
  └── worker.js (1MB)

Files: 21.5MB
Metadata: 2KB
Remote modules: 12B
`;
const REQUIRED = ["assets/catalog.json", "assets/prompts/audit.md", "grammars/go.wasm", "src/worker.js"];

Deno.test("checkListing() adds up what is embedded", () => {
  assert.equal(checkListing(LISTING, REQUIRED, () => true), 21.5 * 2 ** 20 + 2048 + 12);
});

const faults: [string, string, RegExp, absent?: string][] = [
  ["a binary without the Worker", LISTING.replace(/.*worker.*\n/, ""), /lacks src\/worker\.js$/],
  ["a binary without an asset", LISTING.replace(/.*catalog.*\n/, ""), /lacks assets\/catalog\.json$/],
  ["a binary without the grammars", LISTING.replace(/.*grammars.*\n/, ""), /lacks grammars\/go\.wasm$/],
  ["a folder without one grammar", LISTING, /lacks grammars\/go\.wasm$/, "grammars/go.wasm"],
  ["too much", LISTING.replace("21.5MB", "34MB"), /the limit is 35000000/],
  ["a listing with no size", LISTING.split("Files")[0], /printed no size/],
];
for (const [name, listing, message, absent] of faults) {
  Deno.test(`checkListing() refuses ${name}`, () => {
    assert.throws(() => checkListing(listing, REQUIRED, (path) => path !== absent), message);
  });
}

Deno.test("the launcher for Windows holds no path of the user's", () => {
  const { name, text } = launcher("C:\\Users\\Zoë 100%\\bin\\.local-executor", "windows");
  assert.equal(name, "local-executor.cmd");
  assert.match(
    text,
    /@"%~dp0\.local-executor\\deno\.exe" run .* "%~dp0\.local-executor\\src\\main\.js" %\*\r\n$/,
  );
  assert.doesNotMatch(text, /Zoë/);
});

Deno.test("a binary from Scoop starts itself by a path that outlives an upgrade", () => {
  const inScoop = (folder: string) =>
    `C:\\Users\\a\\scoop\\apps\\local-executor\\${folder}\\local-executor.exe`;
  assert.equal(outlivingScoop(inScoop("0.2.0")), inScoop("current"));
  assert.equal(outlivingScoop("C:\\bin\\local-executor.exe"), "C:\\bin\\local-executor.exe");
});

const linters = [
  ["actionlint", ".github/workflows/test.yml", ".github/workflows/release.yml"],
  ["shellcheck", "installers/install.sh", ".ci/run"],
  ["shellcheck", "--shell=bash", "assets/completions/lex.bash"],
];
for (const argv of linters) {
  Deno.test(`${argv.join(" ")} finds nothing`, await needs(argv[0]), async () => {
    const { code, output } = await runProcess(argv, { cwd: ROOT, env: Deno.env.toObject() });
    assert.deepEqual({ code, output }, { code: 0, output: "" });
  });
}
