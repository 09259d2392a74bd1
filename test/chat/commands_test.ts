import assert from "node:assert/strict";
import { SLASH_COMMANDS } from "../../src/chat/commands/table.ts";
import { complete } from "../../src/chat/completion.ts";
import { runProcess } from "../../src/core/process.ts";
import { call } from "../support/agent.ts";
import { TestChat } from "../support/chat.ts";
import { needs } from "../support/needs.ts";
import { type Files, Project } from "../support/project.ts";
import { block, type Script, SCRIPTED_MODEL, ScriptedServer } from "../support/scripted_server.ts";

const write = (path: string, content: string): Script[] => [call("write_file", { path, content }), "Done."];
const SKILL = {
  ".agents/skills/haiku/SKILL.md": "---\nname: haiku\ndescription: Verse\n---\nCount the syllables.\n",
};

function chatTest(
  name: string,
  { files = {}, script = [], ignore }: { files?: Files; script?: Script[]; ignore?: boolean },
  body: (chat: TestChat, project: Project, server: ScriptedServer) => Promise<void>,
) {
  Deno.test(name, { ignore }, async () => {
    await using server = new ScriptedServer(script);
    await using project = await Project.create(files, server);
    await using chat = await TestChat.open(project);
    await body(chat, project, server);
    assert.deepEqual(server.script, []);
  });
}

chatTest(
  "a mistaken command names its cause and fix, and never reaches the model",
  {},
  async (chat, _, server) => {
    const cases: [string, RegExp][] = [
      ["/hlep", /no command \/hlep.*Did you mean \/help/],
      ["/undo 3", /takes no argument/],
      ["/undo", /no edits to undo/],
      ["/mode fast", /no mode "fast"/],
      ["/model absent:1b", /absent:1b/],
      ["/model big:cloud", /cloud/],
      ["/agent nobody", /nobody/],
      ["/load nothing", /nothing/],
      ["/sessions zz", /no chat "zz"/],
      ["/export", /empty/],
      ["/import absent.md", /no file "absent.md"/],
      ["/restore never", /no checkpoint "never"/],
      ["/memory delete one", /not the number/],
      ["/memory add", /0 characters/],
      ["/approvals run_shell", /no standing approval/],
      ["/exec absent.md", /no file "absent.md". Name a packet/],
    ];
    for (const [line, cause] of cases) {
      const said = await chat.enter(line);
      assert.match(said, /^problem: (?!Unexpected)/, line);
      assert.match(said, cause, line);
    }
    assert.deepEqual([server.chats, chat.session.store.chats.list()], [[], []]);
  },
);

chatTest("a line that starts with a path is a message", { script: ["Yes."] }, async (chat) => {
  assert.equal(await chat.enter("/etc/hosts is odd"), "Yes.");
});

chatTest("/help and the manual list every command", {}, async (chat) => {
  const help = await chat.enter("/help");
  const manual = await Deno.readTextFile(new URL("../../docs/chat.md", import.meta.url));
  for (const { name } of SLASH_COMMANDS) {
    assert.match(help, new RegExp(`^/${name}\\b`, "m"));
    assert.match(manual, new RegExp(`^\\|.*\`/${name}\\b`, "m"));
  }
});

chatTest("/undo takes back one turn at a time, tells the model, and spares the user's own edit", {
  files: { "a.txt": "0\n" },
  script: [...write("a.txt", "1\n"), ...write("a.txt", "2\n"), "I see."],
}, async (chat, project, server) => {
  await chat.enter("One", "yes");
  await chat.enter("Two", "yes");
  assert.match(await chat.enter("/changes"), /^-0\n\+2$/m);
  await chat.enter("/undo");
  assert.equal(await project.read("a.txt"), "1\n");
  await project.write({ "a.txt": "mine\n" });
  assert.match(await chat.enter("/undo"), /problem: a.txt changed on disk/);
  assert.equal(await project.read("a.txt"), "mine\n");
  await project.write({ "a.txt": "1\n" });
  await chat.enter("/undo");
  assert.equal(await project.read("a.txt"), "0\n");
  assert.match(await chat.enter("/changes"), /changed no files/);
  await chat.enter("And now?");
  assert.match(server.prompt(-1), /took back the latest edits to a.txt/);
});

chatTest("/new keeps the switches and drops the history, and /sessions goes back", {
  script: ["A.", "B.", "C."],
}, async (chat, _, server) => {
  await chat.enter("/mode ask");
  await chat.enter("First topic");
  const { id } = chat.session.saved;
  await chat.enter("/clear");
  await chat.enter("Second topic");
  assert.doesNotMatch(server.prompt(-1), /First topic/);
  assert.equal(chat.session.state.mode, "ask");
  const second = chat.session.saved.id;
  await chat.enter("/sessions", id);
  assert.deepEqual(chat.questions, ["Saved chats: Second topic, First topic"]);
  await chat.enter("Back");
  assert.match(server.prompt(-1), /First topic\nA\.\nBack/);
  assert.match(await chat.enter("/stats"), /2 turns, 2 steps, 0 tool calls/);
  await chat.enter(`/sessions delete ${second}`);
  assert.deepEqual(chat.session.store.chats.list().map((each) => each.id), [id]);
});

chatTest("/export overwrites only with --force, and /import gives the same chat", {
  files: { "my chat.md": "mine" },
  script: write("a.txt", "1\n"),
}, async (chat, project) => {
  await chat.enter("Write", "yes");
  const { id, content } = chat.session.saved;
  assert.match(await chat.enter("/export my chat.md"), /exists already/);
  assert.equal(await project.read("my chat.md"), "mine");
  await chat.enter("/export my chat.md --force");
  assert.match(await chat.enter("/export . --force"), /is a folder/);
  await chat.enter("/export ~/copy.md");
  assert.equal(await project.read("../home/copy.md"), await project.read("my chat.md"));
  await chat.enter('/import "my chat.md"');
  assert.notEqual(chat.session.saved.id, id);
  assert.deepEqual(chat.session.saved.content.entries, JSON.parse(JSON.stringify(content.entries)));
  assert.deepEqual(chat.session.state.counters, content.state.counters);
});

for (const undo of [true, false]) {
  chatTest(`/restore goes back in a new chat, ${undo ? "undoing" : "keeping"} later edits`, {
    script: [...write("a.txt", "1\n"), ...write("a.txt", "2\n")],
  }, async (chat, project) => {
    await chat.enter("One", "yes");
    const { messages } = chat.session.state;
    await chat.enter("/checkpoint good");
    assert.match(await chat.enter("/checkpoint good"), /already/);
    await chat.enter("Two", "yes");
    assert.match(await chat.enter("/checkpoints"), /^good \| .*4 messages/);
    await chat.enter("/restore good", undo);
    assert.match(chat.questions[0]!, /^-1\n\+2$/m);
    assert.deepEqual(chat.session.state.messages, JSON.parse(JSON.stringify(messages)));
    assert.equal(await project.read("a.txt"), undo ? "1\n" : "2\n");
    assert.equal(chat.session.store.chats.list().length, 2);
  });
}

chatTest(
  "/model lists, pins and unpins, and /load and /unload reach the server",
  { script: ["Hi."] },
  async (chat, _, server) => {
    server.models.push({ name: "other:2b" });
    assert.match(await chat.enter("/model list"), /^other:2b \| 1.0 GB, tools$/m);
    await chat.enter("/model", "other:2b");
    await chat.enter("/load");
    await chat.enter("/unload");
    assert.deepEqual(server.loads.slice(-2).map(({ model, keep_alive }) => [model, keep_alive]), [[
      "other:2b",
      "30m",
    ], ["other:2b", 0]]);
    await chat.enter("Hello");
    assert.equal(server.chats[0]!.model, "other:2b");
    await chat.enter("/model auto");
    assert.equal(chat.session.state.pinnedModel, undefined);
  },
);

chatTest(
  "a skill is in the prompt from /skill until /unload",
  { files: SKILL, script: ["A.", "B."] },
  async (chat, _, server) => {
    await chat.enter("/skill haiku Describe the code");
    assert.match(server.prompt(0), /Count the syllables[^]*Describe the code/);
    await chat.enter("/unload haiku");
    await chat.enter("Again");
    assert.doesNotMatch(server.prompt(1), /Count the syllables/);
  },
);

chatTest(
  "plan mode opens with a form, which may be dismissed",
  { script: ["1. Do it."] },
  async (chat, _, server) => {
    await chat.enter("/mode plan", undefined);
    assert.equal(chat.session.state.mode, "plan");
    await chat.enter("/mode plan", ["Add a cache", "", "No new dependency"]);
    assert.equal(chat.questions[0], "Plan: Goal, Scope, Limits");
    assert.match(server.prompt(), /Goal: Add a cache\nLimits: No new dependency/);
  },
);

chatTest("/settings stores the view, and opens the pickers", {}, async (chat, project) => {
  await chat.enter("/settings", "compact", "/mode", "ask");
  assert.deepEqual([chat.session.front.view!.compact, chat.session.state.mode], [true, "ask"]);
  assert.equal((await project.job()).config.settings.compact_view, true);
});

chatTest("/memory adds, edits, searches and deletes", {}, async (chat) => {
  await chat.enter("/memory add Deploys are on Friday");
  await chat.enter("/memory edit 1 Deploys are on Monday");
  assert.equal(await chat.enter("/memory search deploy"), "#1 | Deploys are on Monday");
  await chat.enter("/memory delete #1");
  assert.match(await chat.enter("/memory"), /Nothing is saved/);
});

chatTest("/init writes AGENTS.md once, after it is shown", {
  files: { "README.md": "A tide table.", "secret.txt": "", ".agentignore": "secret.txt" },
  script: ["# No", "```markdown\n# Tides\n```"],
}, async (chat, project, server) => {
  await chat.enter("/init", false);
  assert.equal("AGENTS.md" in await project.snapshot(), false);
  await chat.enter("/init", true);
  assert.match(chat.questions[1]!, /^\+# Tides$/m);
  assert.equal(await project.read("AGENTS.md"), "# Tides\n");
  assert.match(server.prompt(), /A tide table/);
  assert.doesNotMatch(server.prompt(), /secret/);
  assert.match(await chat.enter("/init"), /exists already/);
});

chatTest("/exec runs a packet, applies it when told to, and /undo takes it back", {
  files: { "a.py": "x = 1\n", "p.md": "---\nfiles: a.py\n---\nSet x to 2.\n" },
  script: [block("a.py", "x = 2"), block("a.py", "x = 2")],
}, async (chat, project) => {
  await chat.enter("/exec p.md", false);
  assert.equal(await project.read("a.py"), "x = 1\n");
  await chat.enter("/exec p.md", true);
  assert.equal(await project.read("a.py"), "x = 2\n");
  await chat.enter("/undo");
  assert.equal(await project.read("a.py"), "x = 1\n");
});

chatTest("/commit shows the model's message first, runs no hook, and hides ignored files", {
  ...await needs("git"),
  files: { "a.txt": "visible\n", "key.txt": "hunter2\n", ".agentignore": "key.txt\n" },
  script: ["First try", "Second try", '"Add a; $(touch pwned)"\n'],
}, async (chat, project, server) => {
  const git = async (...args: string[]) =>
    (await runProcess(["git", ...args], { cwd: project.root, env: project.env })).stdout;
  await git("init");
  await project.write({ "../home/.gitconfig": "[user]\nname = Test\nemail = test@example.com\n" });
  for (const hook of ["pre-commit", "prepare-commit-msg", "commit-msg", "post-commit"]) {
    await project.write({ [`.git/hooks/${hook}`]: "#!/bin/sh\ntouch hooked\n" });
    if (Deno.build.os !== "windows") await Deno.chmod(project.path(`.git/hooks/${hook}`), 0o755);
  }
  assert.match(await chat.enter("/commit"), /Nothing is staged/);
  await git("add", "a.txt", "key.txt");
  assert.match(await chat.enter("/commit", undefined), /Nothing was committed/);
  assert.match(
    await chat.enter("/commit", async () => (await git("add", ".agentignore"), ["Late"])),
    /changed meanwhile/,
  );
  assert.equal(await git("log"), "");
  await chat.enter("/commit", ["Add a; $(touch pwned), edited"]);
  assert.equal(chat.questions.at(-1), "Commit: Add a; $(touch pwned)");
  assert.equal(await git("log", "--format=%s"), "Add a; $(touch pwned), edited\n");
  assert.equal(await git("status", "--short"), "");
  assert.match(server.prompt(), /\+visible/);
  assert.doesNotMatch(server.prompt(), /hunter2/);
});

chatTest("completion offers commands, their arguments, and the files that the model may see", {
  files: {
    ...SKILL,
    "src/main.py": "def parse(): pass\n",
    "src/deep/map.py": "",
    "secret.py": "",
    ".agentignore": "secret.py",
  },
}, async (chat) => {
  const cases: [before: string, asked: boolean, values: string[]][] = [
    ["/che", false, ["/checkpoint", "/checkpoints"]],
    ["/cl", false, ["/clear"]],
    ["/skill h", true, ["haiku"]],
    ["/model s", true, [SCRIPTED_MODEL]],
    ["/exec s", true, ["src/"]],
    ["look at src/", true, ["src/deep/", "src/main.py"]],
    ["look at @map", false, ["@src/deep/map.py", "@src/main.py"]],
    ["look at @sdmp", false, ["@src/deep/map.py"]],
    ["look at @src/main.py#pa", false, ["@src/main.py#parse"]],
    ["look at src", false, []],
    ["secret", true, []],
  ];
  for (const [before, asked, values] of cases) {
    const { choices } = await complete(chat.session, before, { asked, signal: new AbortController().signal });
    assert.deepEqual(choices.map(({ value }) => value), values, before);
  }
});

chatTest("/restore from a new chat offers the edits made in the checkpoint's own", {
  script: [...write("a.txt", "1\n"), ...write("a.txt", "2\n")],
}, async (chat, project) => {
  await chat.enter("One", "yes");
  await chat.enter("/checkpoint good");
  await chat.enter("Two", "yes");
  await chat.enter("/new");
  await chat.enter("/restore good", true);
  assert.equal(await project.read("a.txt"), "1\n");
});
