import assert from "node:assert/strict";
import { join } from "node:path";
import { checkGrants, grantsFor, noGrants } from "../../src/candidate/grants.ts";
import { Project } from "../support/project.ts";

Deno.test("lex allow grants one repository, in the user's own file, and takes it back", async () => {
  await using project = await Project.create({ ".env": "KEY=1\n", "../other/file": "" });
  await project.configure("# mine\nmodel: a\n");
  project.env.DB_URL = "postgres://hunter2";
  const before = await project.snapshot();
  const results = await Promise.all([
    project.lex("allow", "--port", "5432", "--port", "6379", "--port", "5432", "--env", "DB_URL"),
    project.lex("allow", "--read", ".env", "--write", "~"),
  ]);
  assert.deepEqual(results.map(({ code }) => code), [0, 0]);
  const granted = {
    ports: [5432, 6379],
    env: ["DB_URL"],
    read: [project.path(".env")],
    write: [project.home],
  };
  assert.deepEqual((await project.json("allow", "--list")).value, { root: project.root, ...granted });
  assert.match((await project.lex("allow", "--root", "../other")).stdout, /^Nothing is granted/);
  const saved = await Deno.readTextFile(join(project.lexHome, "config.yaml"));
  assert.ok(saved.startsWith("# mine\n") && !saved.includes("hunter2"));

  assert.match(
    (await project.lex("allow", "--revoke", "--port", "5432")).stdout,
    /^Granted .*\n +--port +6379\n +--env +DB_URL\n/,
  );
  const again = await project.lex("allow", "--revoke", "--port", "5432");
  assert.deepEqual([again.code, /--port 5432 is not granted/.test(again.stderr)], [1, true]);
  await project.lex("allow", "--revoke");
  assert.deepEqual(grantsFor(await project.job()), noGrants());
  assert.deepEqual(await project.snapshot(), before);
});

Deno.test("lex allow refuses a port that is none", async () => {
  await using project = await Project.create();
  const { code, value } = await project.json("allow", "--port", "70000");
  assert.deepEqual([code, value.status], [1, "invalid"]);
  assert.match(value.message, /from 1 to 65535/);
});

Deno.test("checkGrants() refuses what cannot work or would undo the sandbox", async () => {
  await using project = await Project.create({ "data/x": "" });
  const job = await project.job();
  for (
    const [grants, message] of [
      [{ env: ["KEY=hunter2"] }, /^LexError: --env takes a variable's name, without its value$/],
      [{ env: ["two words"] }, /not the name of a variable/],
      [{ read: [project.path("missing")] }, /does not exist/],
      [{ read: ["/"] }, /too much/],
      [{ write: [project.lexHome] }, /lex's own files/],
      [{ write: [project.path("data")] }, /is in the repository/],
    ] as const
  ) assert.throws(() => checkGrants(job, Object.assign(noGrants(), grants)), message);
});

Deno.test("a repository cannot grant itself anything", async () => {
  await using project = await Project.create();
  await project.write({ ".lex.yaml": JSON.stringify({ grants: { [project.root]: { ports: [5432] } } }) });
  assert.deepEqual(grantsFor(await project.job()), noGrants());
});
