import assert from "node:assert/strict";
import { globSync } from "node:fs";
import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import { RUNNERS } from "../../../src/verify/runners/registry.ts";

const VERIFY = new URL("../../../src/verify/", import.meta.url);
const files = globSync("**/*.ts", { cwd: fileURLToPath(VERIFY) }).map((path) => path.replaceAll("\\", "/"));
const tools = files.filter((path) => /^runners\/(?!runner\.|authoring\.|registry\.)/.test(path));

Deno.test("each file in runners/ is one tool of the registry", async () => {
  const own = [];
  for (const path of tools) own.push((await import(new URL(path, VERIFY).href))[basename(path, ".ts")]);
  assert.deepEqual(new Set(own), new Set(RUNNERS));
});

Deno.test("no tool's pattern remembers its last match", () => {
  const patterns = RUNNERS.flatMap(Object.values).filter((member) => member instanceof RegExp);
  assert.ok(patterns.length > 50);
  assert.deepEqual(patterns.filter((pattern) => pattern.global || pattern.sticky), []);
});

Deno.test("no code in verify/ names a tool outside runners/", () => {
  const name =
    /\b(?:pytest|unittest|vitest|jest|tape|mocha|cargo|tsc|p?npm|mypy|eslint|go test|node_modules)\b/;
  const others = files.filter((path) => !path.startsWith("runners/"));
  assert.ok(others.length > 10);
  const code = (path: string) =>
    Deno.readTextFileSync(new URL(path, VERIFY)).replace(/^\s*(?:\/\/|\/?\*).*/gm, "");
  assert.deepEqual(others.filter((path) => name.test(code(path))), []);
});
