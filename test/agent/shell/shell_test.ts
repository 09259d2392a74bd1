import assert from "node:assert/strict";
import { CommandTools } from "../../../src/agent/shell/shell.ts";
import { CandidateWorkplace } from "../../../src/agent/workplaces/in_candidate.ts";
import type { ApprovalRequest } from "../../../src/agent/tools/approval.ts";
import { runProcess } from "../../../src/core/process.ts";
import { PathGuard } from "../../../src/workspace/guard.ts";
import { AgentScene, call, finish, shell } from "../../support/agent.ts";
import { eventually, needs } from "../../support/needs.ts";
import { needsBubblewrap, needsSandbox } from "../../support/sandbox.ts";

const yes = () => Promise.resolve(true);
const needsServing = { ignore: needsBubblewrap.ignore || (await needs("python3")).ignore };

/** The port is the sandbox's own, so tests that run side by side do not meet on it. */
const SERVER = `from http.server import *
class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        to = {"/moved": "http://%s/" % self.headers["Host"], "/away": "http://example.invalid/"}.get(self.path)
        self.send_response(302 if to else 200)
        if to: self.send_header("Location", to)
        self.end_headers()
        self.wfile.write(open("page.txt", "rb").read())
print("listening", flush=True)
HTTPServer(("127.0.0.1", 8123), Handler).serve_forever()
`;
const fetchPath = (path: string) => call("fetch_url", { url: `http://localhost:8123${path}` });

async function isRunning(marker: string) {
  for await (const { name } of Deno.readDir("/proc")) {
    if ((await Deno.readTextFile(`/proc/${name}/cmdline`).catch(() => "")).includes(marker)) return true;
  }
  return false;
}

Deno.test(
  "the agent starts a server, must fetch it, finishes, and leaves nothing running",
  needsServing,
  async () => {
    const marker = crypto.randomUUID();
    let ranToTheEnd = false;
    await using scene = await AgentScene.create({ "app.py": SERVER, "page.txt": "old" }, [
      call("start_background", { command: `python3 app.py ${marker} &` }),
      finish("Too soon."),
      call("write_file", { path: "page.txt", content: "new page" }),
      fetchPath("/moved"),
      fetchPath("/away"),
      call("check_process", { id: 1 }),
      call("list_processes"),
      async () => {
        ranToTheEnd = await isRunning(marker);
        return finish("It serves.");
      },
    ]);
    const { record } = await scene.run();
    const [, , moved, away, checked, listed] = scene.results.map(({ output }) => output);
    assert.match(scene.corrections[0]!, /check that it answers/);
    assert.equal(moved, "HTTP 200\nnew page");
    assert.match(away!, /redirect to http:\/\/example.invalid\/ is refused/);
    assert.match(checked!, /running\nlistening/);
    assert.match(listed!, /^Process 1 .*: running$/);
    assert.deepEqual([0, 1].map((index) => scene.offered(index).includes("fetch_url")), [false, true]);
    assert.deepEqual([record.status, record.answer, ranToTheEnd], ["drafted", "It serves.", true]);
    await eventually(async () => !await isRunning(marker), "the server to end");
  },
);

Deno.test(
  "stopping a server is no way around fetching it, and the host's own are out of reach",
  needsServing,
  async () => {
    await using scene = await AgentScene.create({}, [
      call("start_background", { command: "python3 -m http.server 8123" }),
      call("stop_process", { id: 1 }),
      () => call("fetch_url", { url: `${scene.server.url}/api/version` }),
    ]);
    scene.server.otherwise = finish();
    const { record } = await scene.run();
    assert.match(scene.results[1]!.output, /: stopped/);
    assert.match(scene.results[2]!.output, /Nothing answers/);
    assert.equal(record.status, "failed");
    assert.match(record.message, /never fetched/);
  },
);

Deno.test(
  "a background command that is no server needs no fetch once it is stopped",
  needsSandbox,
  async () => {
    await using scene = await AgentScene.create({}, [
      call("start_background", { command: "echo watching; sleep 600" }),
      call("stop_process", { id: 2 }),
      call("stop_process", { id: 1 }),
      finish(),
    ]);
    assert.equal((await scene.run()).record.status, "answered");
    assert.match(scene.results[1]!.output, /no process 2. Process 1/);
  },
);

Deno.test("commands run unasked in the sandbox, without secrets or ignored files", needsSandbox, async () => {
  const files = {
    ".agentignore": "private/\n*.key\n",
    "private/a": "hidden-a",
    "b.key": "hidden-b",
    "c": "shown",
  };
  await using scene = await AgentScene.create(files, [
    shell("env; cat private/a b.key c"),
    () => shell(`echo x > ${scene.project.home}/escaped; seq 200000; exit 3`),
    shell("echo made > d; rm c"),
    finish(),
  ]);
  scene.project.env.MY_API_TOKEN = "hidden-token";
  const { record } = await scene.run();
  const [looked, escaped, wrote] = scene.results;
  assert.match(looked!.output, /shown/);
  assert.doesNotMatch(looked!.output, /hidden-/);
  assert.match(escaped!.output, /^Exit code 3[^]{100,16000}200000$/);
  await assert.rejects(Deno.stat(`${scene.project.home}/escaped`));
  assert.match(wrote!.diff!, /^\+made/m);
  assert.deepEqual(record.files.map(({ path }) => path), ["c", "d"]);
  assert.deepEqual(await scene.project.snapshot(), files);
});

const answers: [name: string, answer: boolean | undefined, output: RegExp][] = [
  ["is refused when nobody can answer", undefined, /needs approval/],
  ["is refused when declined", false, /declined/],
  ["runs when approved", true, /^Exit code 0\nran$/],
];
for (const [name, answer, output] of answers) {
  Deno.test(`without a sandbox, a command ${name}`, async () => {
    const asked: ApprovalRequest[] = [];
    const approve = (request: ApprovalRequest) => Promise.resolve(asked.push(request) > 0 && answer!);
    await using scene = await AgentScene.create({}, [shell("echo ran"), finish()]);
    await scene.run({ approve: answer === undefined ? undefined : approve }, { sandbox: "off" });
    assert.match(scene.results[0]!.output, output);
    assert.deepEqual(
      asked.map(({ kind, summary }) => [kind, summary]),
      answer === undefined ? [] : [["unsandboxed", "echo ran"]],
    );
  });
}

Deno.test("the blocklist holds even when all is approved, and git only reads", {
  ignore: needsSandbox.ignore || (await needs("git")).ignore,
}, async () => {
  await using scene = await AgentScene.create({ "a.txt": "a" }, [
    shell("sudo --version"),
    call("start_background", { command: "git clean -fn" }),
    shell("git add a.txt"),
    shell("git status --short"),
    finish(),
  ]);
  await runProcess(["git", "init", "-q"], { cwd: scene.project.root, env: scene.project.env });
  await scene.run({ approve: yes });
  const [sudo, forced, added, status] = scene.results.map(({ output }) => output);
  assert.match(sudo!, /never run/);
  assert.match(forced!, /forces a git operation/);
  assert.match(added!, /git only reads/);
  assert.equal(status, "Exit code 0\n?? a.txt");
});

Deno.test("run_shell stops a command at its time limit", needsSandbox, async () => {
  await using scene = await AgentScene.create({});
  const job = await scene.project.job({ command_timeout_seconds: 0.1 });
  await using workplace = new CandidateWorkplace(job, await PathGuard.open(job.root), {});
  await using commands = new CommandTools(workplace, () => Promise.resolve(), job);
  const result = await commands.tools[0]!.run({
    id: "1",
    tool: "run_shell",
    arguments: { command: "sleep 600" },
  });
  assert.equal(result.ok, false);
  assert.match(result.output, /^Stopped after 0.1 seconds/);
});
