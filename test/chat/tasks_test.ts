// What a chat runs: its tests, the user's own commands, and lex's tasks.
import assert from "node:assert/strict";
import { runProcess } from "../../src/core/process.ts";
import { loadRun } from "../../src/run/record/store.ts";
import { call } from "../support/agent.ts";
import { TestChat } from "../support/chat.ts";
import { eventually, needs } from "../support/needs.ts";
import { Project } from "../support/project.ts";
import { needsSandbox } from "../support/sandbox.ts";
import { ScriptedServer } from "../support/scripted_server.ts";

const write = (path: string, content: string) => call("write_file", { path, content });
const latestRun = async ({ session }: TestChat) =>
  (await loadRun(session.job.root, session.state.runs.at(-1)!))!.record;

Deno.test(
  "with tests, the model hears of a failure, and the turn ends verified or failed",
  needsSandbox,
  async () => {
    await using server = new ScriptedServer([
      ...[write("a.ini", "size = 3\n"), "Done.", write("a.ini", "size = 2\n"), "Done now."],
      ...[write("a.ini", "size = 4\n"), "Done.", "I give up."],
    ]);
    await using project = await Project.create({ "a.ini": "size = 1\n" }, server);
    await using chat = await TestChat.open(project, { yolo: true });
    assert.match(await chat.enter("/test"), /no test command/);
    assert.match(await chat.enter("/test grep 2 a.ini"), /`grep 2 a.ini` fails now/);
    assert.match(await chat.enter("Set it to 2"), /\nverified: /);
    assert.match(server.prompt(2), /Not finished: the tests fail/);
    assert.partialDeepStrictEqual(await latestRun(chat), {
      status: "verified",
      applied: true,
      tests: { before: "failed", after: "passed" },
      packet: { checks: { test: ["grep 2 a.ini"] } },
    });
    assert.match(await chat.enter("Set it to 4"), /problem: The edits fail the tests/);
    assert.equal((await latestRun(chat)).status, "failed");
    await chat.enter("/undo");
    assert.equal(await project.read("a.ini"), "size = 2\n");
    await chat.enter("/undo");
    assert.equal(await project.read("a.ini"), "size = 1\n");
  },
);

Deno.test("a turn that rewrites a test to pass is not verified", needsSandbox, async () => {
  await using server = new ScriptedServer([write("tests/check.sh", "grep 1 a.ini\n"), "Done."]);
  await using project = await Project.create(
    { "a.ini": "size = 1\n", "tests/check.sh": "grep 2 a.ini\n" },
    server,
  );
  await using chat = await TestChat.open(project, { yolo: true, test: ["sh tests/check.sh"] });
  assert.match(await chat.enter("Make it pass"), /\nunproven: .*tests\/check.sh/);
});

Deno.test("/retry undoes the last turn's edits, and not those of an earlier turn with the same words", async () => {
  await using server = new ScriptedServer([
    ...[write("a.txt", "1\n"), "Done."],
    ...[write("b.txt", "2\n"), "Done."],
    ...["Nothing is left.", "Still nothing."],
  ]);
  await using project = await Project.create({}, server);
  await using chat = await TestChat.open(project, { yolo: true });
  for (const line of ["Go on", "/retry", "Go on", "/retry"]) await chat.enter(line);
  assert.deepEqual(await project.snapshot(), { "b.txt": "2\n" });
});

Deno.test("!command shows its output as it comes, keeps to the time limit, and tells the model", {
  ignore: Deno.build.os === "windows",
}, async () => {
  await using server = new ScriptedServer(["Seen.", "An image."]);
  await using project = await Project.create({}, server);
  await using chat = await TestChat.open(project);
  chat.controller.enter("!echo early; until [ -e go ]; do sleep 0.05; done; echo late; exit 3");
  await eventually(() =>
    chat.events.some((event) => event.type === "tool_output" && event.tail === "early\n")
  );
  await project.write({ go: "" });
  await chat.controller.idle();
  chat.session.job.config.settings.command_timeout_seconds = 0.1;
  await chat.enter("!sleep 600");
  await chat.enter("What happened?");
  assert.match(server.prompt(), /Exit code 3\nearly\nlate[^]*Stopped after 0.1 seconds/);
  assert.equal(chat.session.store.chats.list()[0]!.title, "What happened?");
  assert.equal(await chat.enter("![logo](a.png)"), "An image.");
});

/** Commits all of the project's files, and returns its git. */
async function committed(project: Project): Promise<(...args: string[]) => Promise<string>> {
  await project.write({ "../home/.gitconfig": "[user]\nname = Test\nemail = test@example.com\n" });
  const git = async (...args: string[]) =>
    (await runProcess(["git", ...args], { cwd: project.root, env: project.env })).stdout;
  for (const line of ["init", "add .", "commit -m Start"]) await git(...line.split(" "));
  return git;
}

Deno.test("/commit shows the model no secret, added or removed", await needs("git"), async () => {
  await using server = new ScriptedServer(["Tidy up"]);
  await using project = await Project.create({
    "old.env": "TOKEN=hunter2\n",
    ".npmrc": "fund=false\n_authToken=hunter2\n",
  }, server);
  const git = await committed(project);
  await git("rm", "old.env");
  await project.write({ ".npmrc": "fund=false\n", "app/.env": "TOKEN=hunter2\n" });
  await git("add", ".");
  await using chat = await TestChat.open(project);
  assert.match(await chat.enter("/commit"), /all kept from the model/);
  await project.write({ "a.txt": "visible\n" });
  await git("add", ".");
  assert.match(await chat.enter("/commit", ["Tidy up"]), /^Committed/m);
  assert.match(server.prompt(), /\+visible/);
  assert.doesNotMatch(server.prompt(), /hunter2/);
});

Deno.test("/commit offers to stage the chat's files, and no others", await needs("git"), async () => {
  await using server = new ScriptedServer([write("a.txt", "2\n"), write("new.txt", "new\n"), "Done."]);
  await using project = await Project.create({ "a.txt": "1\n", "mine.txt": "1\n" }, server);
  const git = await committed(project);
  await project.write({ "mine.txt": "2\n" });
  await using chat = await TestChat.open(project);
  await chat.enter("Edit", "chat");
  assert.match(await chat.enter("/commit Edit", false), /Nothing is staged/);
  await chat.enter("/commit Edit", true);
  assert.match(chat.questions[1]!, /^Stage[^]*^\+2$[^]*^\+new$/m);
  assert.equal(await git("status", "--short"), " M mine.txt\n");
});

Deno.test("/sweep reports its progress, offers its change, and /undo takes it back", async () => {
  await using server = new ScriptedServer();
  const files = { "a.py": "old_1 = 1\n", "b.py": "old_2 = 2\n" };
  await using project = await Project.create(files, server);
  await using chat = await TestChat.open(project);
  for (const line of ["/sweep", "/sweep --find x --colour red", "/fix", "/cover"]) {
    assert.match(await chat.enter(line), /^problem: (?!Unexpected).*(Write|Give one)/, line);
  }
  assert.match(
    await chat.enter(String.raw`/sweep --find 'old_\d' --replace=new --in "a.py"`, true),
    /Applied to a.py/,
  );
  assert.ok(chat.events.some(({ type }) => type === "sites"));
  assert.deepEqual(await project.snapshot(), { ...files, "a.py": "new = 1\n" });
  assert.match(await chat.enter("/sweep --find absent Remove it"), /^clean/);
  await chat.enter("/undo");
  assert.deepEqual(await project.snapshot(), files);
});

Deno.test("/sweep keeps every word of a --goal that has no quotes", async () => {
  await using server = new ScriptedServer();
  await using project = await Project.create({ "a.py": "old = 1\n" }, server);
  await using chat = await TestChat.open(project);
  await chat.enter("/sweep --find old --replace new --goal Use the new name", true);
  assert.equal((await latestRun(chat)).packet.goal, "Use the new name");
});

Deno.test("/fix runs a command's findings past the model, with the chat's tests", needsSandbox, async () => {
  await using server = new ScriptedServer(["```python\ndef size():\n    return 2\n```"]);
  await using project = await Project.create({ "a.py": "def size():\n    return 1 + 1\n" }, server);
  await using chat = await TestChat.open(project, { test: ["grep return a.py"] });
  assert.match(await chat.enter("/fix ! grep -Hn '1 + 1' a.py", true), /^verified[^]*Applied to a.py/);
  assert.equal(await project.read("a.py"), "def size():\n    return 2\n");
  assert.deepEqual((await latestRun(chat)).packet.checks.test, ["grep return a.py"]);
});

Deno.test("/cover writes a test that catches a fault", {
  ignore: needsSandbox.ignore || (await needs("python3")).ignore,
}, async () => {
  await using server = new ScriptedServer([
    "```python\ndef test_rectangle(self):\n    self.assertEqual(area(2, 3), 6)\n```",
  ]);
  server.otherwise = "I cannot.";
  await using project = await Project.create({ "shapes.py": "def area(w, h):\n    return w * h\n" }, server);
  await using chat = await TestChat.open(project, { test: ["python3 -m unittest"] });
  assert.match(
    await chat.enter('/cover @shapes.py#area --into test_shapes.py --case "two by three"', true),
    /^verified[^]*Applied to test_shapes.py/,
  );
  assert.match(server.prompt(), /two by three/);
  assert.match(await project.read("test_shapes.py"), /area\(2, 3\)/);
});
