import assert from "node:assert/strict";
import { join } from "node:path";
import { walkPlain } from "../../src/candidate/plain_files.ts";
import { startProcess } from "../../src/core/process.ts";
import { eventually, needs } from "../support/needs.ts";
import { bytes, CONFINED_KINDS, EVERY_KIND, get, outputOf, sleeper, testKinds, text } from "./fixtures.ts";

const linuxOnly = { kinds: EVERY_KIND, ignore: Deno.build.os !== "linux" };
const DETACHES = (confined: boolean) => confined ? "setsid" : "";

testKinds(
  "ends the whole process tree at the time limit, or on a signal",
  linuxOnly,
  async (_, open, kind) => {
    await using candidate = await open();
    const { command, count } = sleeper();
    const tree = `${DETACHES(kind.name !== "unconfined")} ${command} & ${command}`;
    assert.equal((await candidate.run(tree, { timeoutMs: 300 })).timedOut, true);
    const stop = new AbortController();
    await eventually(() => count() === 0, "the timed-out processes to end");
    const stopped = assert.rejects(candidate.run(tree, { signal: stop.signal }), { name: "AbortError" });
    await eventually(() => count() === 2, "the processes to start");
    stop.abort();
    await stopped;
    await eventually(() => count() === 0, "the stopped processes to end");
  },
);

testKinds(
  "keeps a server up across commands and writes, and lets the host reach it",
  { kinds: EVERY_KIND, ...await needs("python3", "bash") },
  async (project, open) => {
    await project.write({ "index.html": "first" });
    await using candidate = await open();
    const server = await candidate.start("python3 -m http.server --bind 127.0.0.1 0");
    const port = Number((await eventually(() => /port (\d+)/.exec(server.outputSoFar()), "the server"))[1]);
    assert.match(await outputOf(candidate, get(port)), /first$/);
    await candidate.write("index.html", bytes("second"));
    const url = `http://127.0.0.1:${await candidate.reach(port)}/`;
    const pages = await Promise.all([1, 2, 3].map(async () => (await fetch(url)).text()));
    assert.deepEqual(pages, ["second", "second", "second"]);
    await outputOf(candidate, "echo made > made.txt; ln -s /etc/passwd link");
    assert.deepEqual([text(await candidate.read("made.txt")), await candidate.read("link")], [
      "made\n",
      null,
    ]);
    assert.deepEqual((await candidate.diff()).map(({ path }) => path), ["index.html", "made.txt"]);
    server.stop();
    assert.match((await server.result).output, /GET \/ /);
    await assert.rejects(fetch(url));
  },
);

testKinds(
  "stops one background process without the others, and all at a reset or the end",
  linuxOnly,
  async (_, open, kind) => {
    const [first, second, third] = [sleeper(), sleeper(), sleeper()];
    const detach = DETACHES(kind.name !== "unconfined");
    {
      await using candidate = await open();
      const one = await candidate.start(`${detach} ${first.command} & ${first.command}`);
      const two = await candidate.start(second.command);
      await eventually(() => first.count() === 2 && second.count() === 1, "both to start");
      assert.equal((await candidate.run(third.command, { timeoutMs: 200 })).timedOut, true);
      one.stop();
      await eventually(() => first.count() + third.count() === 0, "the first to end");
      assert.equal(second.count(), 1);
      await candidate.reset([]);
      assert.notEqual((await two.result).code, 0);
      await candidate.start(third.command);
      await eventually(() => second.count() === 0 && third.count() === 1, "the third to start");
    }
    await eventually(() => third.count() === 0, "the third to end");
  },
);

testKinds(
  "goes on after a command ends its supervisor",
  { kinds: CONFINED_KINDS.slice(0, 1) },
  async (_, open) => {
    await using candidate = await open();
    const background = await candidate.start(sleeper().command);
    assert.notEqual((await candidate.run("echo kept > note; kill -KILL $PPID; sleep 1000")).code, 0);
    await background.result;
    assert.equal(await outputOf(candidate, "cat note"), "kept\n");
  },
);

testKinds(
  "leaves nothing running when lex is killed, and the next one clears its scratch",
  linuxOnly,
  async (project, open, kind) => {
    const { command, count } = sleeper();
    const source = (path: string) => JSON.stringify(import.meta.resolve(`../../src/${path}`));
    const script = `
    import { openCandidate } from ${source("candidate/open.ts")};
    import { openJob } from ${source("run/open_job.ts")};
    const flags = ${JSON.stringify(kind.settings)};
    const job = await openJob({ cwd: Deno.cwd(), flags, env: Deno.env.toObject(), signal: new AbortController().signal, emit() {} });
    await (await openCandidate(job)).run('touch "$TMPDIR/litter"; ${command} & ${command}');`;
    const config = join(import.meta.dirname!, "../../deno.json");
    const lex = startProcess([Deno.execPath(), "eval", "--config", config, script], {
      cwd: project.root,
      env: project.env,
    });
    await eventually(() => count() === 2, "the command to start");
    Deno.kill(lex.pid!, "SIGKILL");
    await lex.result;
    await eventually(() => count() === 0, "the command to end");
    const litter = () => [...walkPlain(project.lexHome)].filter((path) => path.endsWith("litter"));
    assert.equal(litter().length, 1);
    await (await open())[Symbol.asyncDispose]();
    assert.deepEqual(litter(), []);
  },
);
