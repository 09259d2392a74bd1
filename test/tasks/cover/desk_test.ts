import assert from "node:assert/strict";
import { deskFor } from "../../../src/tasks/cover/desk.ts";
import { PathGuard } from "../../../src/workspace/guard.ts";
import { Snapshot } from "../../../src/workspace/snapshot.ts";
import { type Files, Project } from "../../support/project.ts";
import { packetOf } from "../../verify/support.ts";

async function deskIn(scripts: Record<string, string>, tests: Files = {}) {
  await using project = await Project.create({
    "package.json": JSON.stringify({ scripts }),
    "src/index.ts": "export function area() {}\n",
    ...tests,
  });
  const files = new Snapshot(await PathGuard.open(project.root), [], []);
  return await deskFor(files, packetOf(["src/index.ts"], { test: [] }).checks, "src/index.ts", ["area"]);
}

const commands: [scripts: Record<string, string>, want: string][] = [
  [{ test: "vitest run" }, "npm test"],
  [{ test: "pnpm lint && vitest run --typecheck --coverage" }, "npx vitest run"],
  [{ pretest: "eslint .", test: "jest --coverage --config unit.json" }, "npx jest --config unit.json"],
  [{ test: "tsc -p . --noEmit && node --test" }, "node --test"],
  [{ test: "npm run lint && tsc && jest" }, "npm test"],
  [{ test: "eslint . && TZ=UTC jest" }, "npm test"],
  [{ test: "echo none", lint: "jest-lint", unit: "vitest" }, "refused"],
];
for (const [scripts, want] of commands) {
  Deno.test(`the command for ${JSON.stringify(scripts)} is ${want}`, async () => {
    assert.equal(await deskIn(scripts).then(({ inferred }) => inferred, () => "refused"), want);
  });
}

const importing = (name: string, path: string) => `import { ${name} } from "${path}";\n`;
const homes: [name: string, tests: Files, want: string][] = [
  ["the only file that imports it", { "test/a.test.ts": importing("x", "../src") }, "test/a.test.ts"],
  [
    "the importer that names the function",
    { "test/a.test.ts": importing("x", "../src"), "test/b.test.ts": importing("area", "../src/") },
    "test/b.test.ts",
  ],
  ["a new file, if none imports it", { "test/a.test.ts": importing("x", "../src/x") }, "test/index.test.ts"],
];
for (const [name, tests, want] of homes) {
  Deno.test(`tests of an index file go into ${name}`, async () => {
    assert.equal((await deskIn({ test: "vitest run" }, tests)).into, want);
  });
}
