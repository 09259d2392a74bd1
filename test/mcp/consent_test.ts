import assert from "node:assert/strict";
import { join } from "node:path";
import { ifExists } from "../../src/core/files.ts";
import { findRun } from "../../src/run/record/store.ts";
import { connect, type HostOptions } from "../support/mcp_host.ts";
import { Project } from "../support/project.ts";
import { block, ScriptedServer } from "../support/scripted_server.ts";

// Only on Linux can a test take the sandbox away, by leaving bubblewrap off PATH.
const linux = { ignore: Deno.build.os !== "linux" };
const YES = { action: "accept", content: { agree: true } } as const;

/** A delegation on a machine with no sandbox, whose test command leaves a mark outside the repository. */
async function unsandboxed(options: HostOptions, config = "") {
  await using stack = new AsyncDisposableStack();
  const server = stack.use(new ScriptedServer([block("a.txt", "new")]));
  const project = stack.use(await Project.create({ "a.txt": "old\n" }, server));
  project.env.PATH = join(project.folder, "bin");
  await project.configure(config);
  const host = stack.use(await connect(project, options));
  const mark = join(project.folder, "ran");
  const test = `: > ${mark}; read word < a.txt; test $word = new`;
  const first = await host.call("delegate", { goal: "Say new.", files: "a.txt", test });
  const held = stack.move();
  return {
    project,
    first,
    verify: async () => (await host.call("verify", { run: first.run })).text,
    ran: async () => await ifExists(Deno.stat(mark)) !== null,
    [Symbol.asyncDispose]: () => held.disposeAsync(),
  };
}

for (const modern of [false, true]) {
  Deno.test(
    `verify runs unsandboxed tests once the user agrees (${modern ? "new" : "old"} protocol)`,
    linux,
    async () => {
      const asked: string[] = [];
      await using work = await unsandboxed({ modern, user: (message) => (asked.push(message), YES) });
      assert.match(work.first.text, /^needs_review: /);
      assert.equal(await work.ran(), false);
      assert.match(await work.verify(), /^verified: /);
      assert.equal(asked.length, 1);
      assert.match(asked[0]!, /no sandbox[^]*test \$word = new[^]*a\.txt/);
    },
  );
}

const noConsent: [name: string, options: HostOptions][] = [
  ["the host cannot ask", {}],
  ["the user declines", { user: () => ({ action: "decline" }) }],
  ["the user leaves the box empty", { user: () => ({ action: "accept", content: { agree: false } }) }],
];
for (const [name, options] of noConsent) {
  Deno.test(`verify runs nothing and gives the command when ${name}`, linux, async () => {
    await using work = await unsandboxed(options);
    assert.ok(
      (await work.verify()).endsWith(`lex verify ${work.first.run} --reviewed --root ${work.project.root}`),
    );
    assert.equal(await work.ran(), false);
  });
}

Deno.test("an answer does not cover code that changed while the user was asked", linux, async () => {
  let asked = 0;
  await using work = await unsandboxed({
    async user() {
      if (++asked > 1) return { action: "decline" };
      const run = await findRun(work.project.root, "last");
      await Deno.writeTextFile(join(run.proposedFolder, "a.txt"), "other\n");
      return YES;
    },
  });
  assert.match(await work.verify(), /^needs_review: /);
  assert.deepEqual([asked, await work.ran()], [2, false]);
});

Deno.test("the user's own `sandbox: off` holds, and nobody is asked", linux, async () => {
  await using work = await unsandboxed({ user: () => assert.fail("asked") }, "sandbox: off\n");
  assert.match(work.first.text, /^verified: /);
  assert.match(await work.verify(), /^verified: /);
  assert.equal(await work.ran(), true);
});
