import assert from "node:assert/strict";
import { type ConversationOptions, openConversation } from "../../src/agent/conversation.ts";
import type { ConversationState } from "../../src/agent/conversation_state.ts";
import { factTools } from "../../src/agent/memory/fact_tools.ts";
import type { ApprovalRequest } from "../../src/agent/tools/approval.ts";
import { runProcess } from "../../src/core/process.ts";
import { withRun } from "../../src/run/record/store.ts";
import { undoRun } from "../../src/run/apply/undo.ts";
import { Store } from "../../src/store/store.ts";
import { AgentScene, call, finish, shell } from "../support/agent.ts";
import { eventually, needs } from "../support/needs.ts";
import { CANDIDATE_KINDS, needsSandbox } from "../support/sandbox.ts";

const FILES = { "a.txt": "one\n", "run.sh": "true\n" };
const put = (path: string, content: string) => call("write_file", { path, content });

async function talk(
  scene: AgentScene,
  allow = (_: ApprovalRequest) => true,
  options: ConversationOptions = {},
) {
  const asked: ApprovalRequest[] = [];
  const approve = (request: ApprovalRequest) => Promise.resolve(asked.push(request) > 0 && allow(request));
  return Object.assign(await openConversation(await scene.project.job(), { approve, ...options }), { asked });
}

async function undo(scene: AgentScene, id: string) {
  const job = await scene.project.job();
  await withRun(job, id, (run) => undoRun(job, run));
}

Deno.test("a turn's approved edits reach the working tree as one run, which undo takes back", async () => {
  await using scene = await AgentScene.create(FILES, [
    put("a.txt", "two\n"),
    put("a.txt", "three\n"),
    put("declined.txt", "no\n"),
    call("manage_files", { action: "move", path: "run.sh", to: "bin/run.sh" }),
    finish(),
  ]);
  await Deno.chmod(scene.project.path("run.sh"), 0o750);
  await using chat = await talk(scene, ({ summary }) => summary !== "declined.txt");
  const { run } = await chat.send("Edit");
  assert.match(chat.asked[1]!.diff!, /^-two\n\+three/m);
  assert.deepEqual(await scene.project.snapshot(), { "a.txt": "three\n", "bin/run.sh": "true\n" });
  assert.deepEqual([run!.record.kind, chat.state.runs], ["chat", [run!.id]]);
  const modeOf = async (path: string) => (await Deno.stat(scene.project.path(path))).mode! & 0o777;
  assert.equal(await modeOf("bin/run.sh"), 0o750);
  await undo(scene, run!.id);
  assert.deepEqual(await scene.project.snapshot(), FILES);
  assert.equal(await modeOf("run.sh"), 0o750);
  await assert.rejects(Deno.stat(scene.project.path("bin")));
});

Deno.test("the user's own edits survive a pending approval, and an undo", async () => {
  const userWrites = (text: string) => Deno.writeTextFileSync(scene.project.path("a.txt"), text);
  await using scene = await AgentScene.create(FILES, [
    put("a.txt", "two\n"),
    put("a.txt", "three\n"),
    put("a.txt", "four\n"),
    "Done.",
  ]);
  await using chat = await talk(scene, ({ diff }) => {
    if (diff!.includes("+three")) userWrites("mine\n");
    return true;
  });
  const { run } = await chat.send("Edit");
  assert.match(scene.results[1]!.output, /changed on disk/);
  await undo(scene, run!.id);
  assert.equal(await scene.project.read("a.txt"), "mine\n");
});

for (const { name, settings, ignore } of CANDIDATE_KINDS) {
  Deno.test(
    `commands see the turn's edits, and have their writes approved apart: ${name}`,
    { ignore },
    async () => {
      await using scene = await AgentScene.create(FILES, [
        shell("echo by-command >> a.txt"),
        put("a.txt", "one\nby-tool\n"),
        shell("cat a.txt; echo unwanted > a.txt"),
        shell("cat a.txt; echo one > a.txt"),
        shell("echo never"),
        finish(),
      ]);
      await scene.project.configure(JSON.stringify(settings));
      await using chat = await talk(
        scene,
        ({ diff, summary }) => !diff?.includes("unwanted") && summary !== "echo never",
      );
      const { run } = await chat.send("Go");
      assert.deepEqual(chat.asked.map(({ kind }) => kind === "write" ? "w" : "c").join(""), "cwwcwcwc");
      const outputs = scene.results.map(({ output }) => output);
      assert.match(outputs[2]!, /by-tool\n\[Its changes to a.txt were not kept/);
      assert.match(outputs[3]!, /by-tool\n\[It changed a.txt/);
      assert.match(outputs[4]!, /declined/);
      assert.deepEqual([await scene.project.snapshot(), run, chat.state.runs], [FILES, undefined, []]);
    },
  );
}

Deno.test(
  "git changes the real repository after approval, with its status and without hooks",
  await needs("git"),
  async () => {
    await using scene = await AgentScene.create(FILES, [
      shell("git add a.txt && git commit -m 'Add a'"),
      shell("git add run.sh"),
      shell("git add run.sh && touch x"),
      shell("git reset --hard"),
      finish(),
    ]);
    const git = (...args: string[]) =>
      runProcess(["git", ...args], { cwd: scene.project.root, env: scene.project.env });
    await scene.home({ ".gitconfig": "[user]\nname = Test\nemail = test@example.invalid\n" });
    await git("init", "-q");
    await Deno.writeTextFile(scene.project.path(".git/hooks/pre-commit"), "#!/bin/sh\nexit 1\n", {
      mode: 0o755,
    });
    await using chat = await talk(scene, ({ summary }) => summary.includes("commit"));
    await chat.send("Commit");
    assert.deepEqual(chat.asked.map(({ tool, kind }) => `${tool} ${kind}`), ["git git", "git git"]);
    assert.match(
      scene.results[0]!.output,
      /before:[^]*\?\? a.txt[^]*exit code 0[^]*after:\n.*\n\?\? run.sh$/,
    );
    assert.deepEqual(scene.results.map(({ ok }) => ok), [true, false, false, false]);
    assert.equal((await git("log", "--format=%s", "--name-only")).stdout, "Add a\n\na.txt\n");
  },
);

Deno.test("a state saved at any step restores, with an unanswered call closed", async () => {
  await using scene = await AgentScene.create(FILES, [
    { thinking: "Hm.", ...call("read_file", { path: "a.txt" }) },
    "It is one.",
    "Again.",
  ]);
  const saved: ConversationState[] = [];
  await using first = await talk(scene, undefined, { onStep: (state) => void saved.push(state) });
  await first.send("What is in it?", { context: ["A recalled fact."] });
  assert.deepEqual(saved.map(({ messages }) => messages.length), [1, 2, 3, 4, 4]);
  const { turns, steps, toolCalls } = first.state.counters;
  assert.deepEqual([turns, steps, toolCalls], [1, 2, 1]);
  assert.ok(first.state.context.tokens > 0);
  assert.ok(scene.project.events.some((event) => event.type === "reasoning_delta" && event.text === "Hm."));

  await using second = await talk(scene, undefined, { state: JSON.parse(JSON.stringify(saved[1])) });
  await second.send("Go on");
  assert.deepEqual(scene.server.chats[2]!.messages.map(({ role }) => role), [
    "system",
    "user",
    "user",
    "assistant",
    "tool",
    "user",
  ]);
  assert.match(scene.server.prompt(2), /interrupted/);
  assert.match(scene.server.prompt(2), /A recalled fact.\nWhat is in it/);
  assert.doesNotMatch(JSON.stringify(second.state.messages), /A recalled fact/);
});

Deno.test("cancelling ends a stream or a question, and the conversation goes on", async () => {
  await using scene = await AgentScene.create(FILES, [
    { content: "Let", end: "stall" },
    put("a.txt", "two\n"),
    "Here.",
  ]);
  let asked = false;
  const approve = () => new Promise<boolean>(() => asked = true);
  await using chat = await talk(scene, undefined, { approve });
  for (const waiting of [() => scene.server.chats.length === 1, () => asked]) {
    const cancel = new AbortController();
    const turn = chat.send("Go", { signal: cancel.signal });
    await eventually(waiting);
    await assert.rejects(chat.send("Me too"), /still running/);
    cancel.abort();
    assert.equal((await turn).ending, "cancelled");
  }
  assert.equal((await chat.send("Still there?")).ending, "finished");
  assert.equal(chat.state.messages.at(-1)!.content, "Here.");
  assert.match(scene.server.chats[2]!.messages.at(-2)!.content, /^This call was interrupted/);
  assert.deepEqual(await scene.project.snapshot(), FILES);
});

Deno.test("an extra tool that changes something needs build mode and approval", async () => {
  const save = call("save_memory", { fact: "Tabs" });
  const replies = [call("recall_memory", { query: "tabs" }), save, "No.", save, "Yes.", "A reply."];
  await using scene = await AgentScene.create({}, replies);
  using store = await Store.open({ data: scene.project.lexHome }, "/a");
  await using chat = await talk(scene, undefined, { tools: (permit) => factTools(store.facts, permit) });
  for (const mode of ["plan", "build"] as const) {
    await chat.setMode(mode);
    await chat.send("Remember");
  }
  const results = chat.state.messages.filter(({ role }) => role === "tool").map(({ content }) => content);
  assert.match(results.join("\n"), /^No fact matches\.\nsave_memory is refused[^]*\nSaved #1 Tabs$/);
  assert.deepEqual(chat.asked.map(({ tool, diff }) => [tool, diff]), [["save_memory", "+Tabs"]]);
  assert.equal(
    await chat.complete("Reply.", "Hi", { maxOutputTokens: 9 }, new AbortController().signal),
    "A reply.",
  );
  await assert.rejects(chat.setModel("gone:1b"), /no model/);
});

Deno.test(
  "what a background command wrote, and a new file's chmod, reach the working tree",
  needsSandbox,
  async () => {
    await using scene = await AgentScene.create(FILES, [
      shell("true"),
      put("new.sh", "true\n"),
      shell("chmod +x new.sh"),
      call("start_background", { command: "echo made > made.txt" }),
      call("check_process", { id: 1 }),
      finish(),
    ]);
    await using chat = await talk(scene);
    await chat.send("Generate");
    assert.deepEqual(await scene.project.snapshot(), { ...FILES, "new.sh": "true\n", "made.txt": "made\n" });
    assert.ok((await Deno.stat(scene.project.path("new.sh"))).mode! & 0o100);
  },
);
