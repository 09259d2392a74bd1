import assert from "node:assert/strict";
import { auditPrompt } from "../../../src/run/audit/prompt.ts";
import { execPackets } from "../../../src/tasks/exec/exec.ts";
import { AgentScene, call, finish } from "../../support/agent.ts";
import { written } from "../../support/samples.ts";

const block = (code: string) => `\`\`\`\n${code.trimEnd()}\n\`\`\``;
const KEEP = "def keep():\n    return 1\n";
const FILES = {
  ".env": "TOKEN=needle\n",
  "a.py": `${KEEP}\n\ndef legacy():\n    return 0\n`,
  "nginx.conf": Array.from({ length: 42 }, (_, n) => `location /p${n} { return 200; }\n`).join(""),
};

async function exec({ project }: AgentScene, keys: string, goal: string, flags = {}) {
  const packets = written(`---\nattempts: 1\n${keys}\n---\n${goal}\n`);
  return await execPackets(await project.job(flags), packets, { apply: true });
}
const grant = ({ project }: AgentScene) => ({
  grants: { [project.root]: { ports: [], env: [], write: [], read: [project.path(".env")] } },
});

const losses = [
  ["nginx.conf", "Add a rewrite rule from /a to /b.", "rewrite ^/a$ /b;\n", "rewrite: nginx.conf"],
  ["a.py", "Entferne legacy", KEEP, "remove: a.py#legacy"],
];
for (const [path, goal, reply, key] of losses) {
  Deno.test(`"${goal}" keeps ${path}, and tells the user of ${key}`, async () => {
    await using scene = await AgentScene.create(FILES, [block(reply), block(reply)]);
    const { record } = await exec(scene, `files: ${path}`, goal);
    assert.deepEqual(await scene.project.snapshot(), FILES);
    assert.ok(`${record.message} ${record.warnings}`.includes(key), `${record.message} ${record.warnings}`);
    await exec(scene, `each: ${path}\n${key.replace(path, '"{file}').concat('"')}`, goal);
    assert.deepEqual(await scene.project.snapshot(), { ...FILES, [path]: reply });
  });
}

Deno.test("`remove` and `rewrite` must name one of `files`", async () => {
  await using scene = await AgentScene.create(FILES);
  await assert.rejects(exec(scene, "files: a.py\nremove: legacy", "Go."), { fix: /a\.py#name/ });
  await assert.rejects(exec(scene, "files: a.py\nrewrite: nginx.conf", "Go."), /is not in `files`/);
});

for (const keys of ["files: a.py\nread: .env", "files: .env", "files: a.py\nread: link"]) {
  Deno.test(`a packet with ${keys.replace("\n", ", ")} needs a grant`, async () => {
    await using scene = await AgentScene.create(FILES, [block("TOKEN=needle\nN=1")]);
    await Deno.symlink(".env", scene.project.path("link"));
    const { record } = await exec(scene, `${keys}\ntest: exit 1`, "Add N.");
    assert.deepEqual([record.status, scene.server.chats], ["invalid", []]);
    assert.deepEqual(scene.project.events.filter(({ type }) => type === "testing"), []);
    assert.match(record.message, /\.env holds secrets[^]*lex allow --read \.env/);
    await exec(scene, keys, "Add N.", grant(scene));
    assert.match(scene.server.prompt(0), /TOKEN=needle/);
  });
}

Deno.test("a change to secrets is audited only while they are granted", async () => {
  await using scene = await AgentScene.create(FILES, [block("TOKEN=needle\nN=1")]);
  const run = await exec(scene, "files: .env", "Add N.", grant(scene));
  await assert.rejects(auditPrompt([run]), /holds secrets/);
  assert.match(await auditPrompt([run], [scene.project.path(".env")]), /\+N=1/);
});

Deno.test("the agent reads a granted file", async () => {
  await using scene = await AgentScene.create(FILES, [call("read_file", { path: ".env" }), finish()]);
  await scene.run({}, grant(scene));
  assert.equal(scene.results[0].output, "TOKEN=needle");
});
