import assert from "node:assert/strict";
import { execPackets } from "../../src/tasks/exec/exec.ts";
import { repairRun } from "../../src/tasks/exec/repair.ts";
import { eventually, needs } from "../support/needs.ts";
import { Project } from "../support/project.ts";
import { addReply, CALC, packetOf, written } from "../support/samples.ts";
import { block, type Script, ScriptedServer, weighed } from "../support/scripted_server.ts";

const python = await needs("python3");
const CHECK = "from calc import add\nassert add(2, 3) == 5\n";
const PACKET = "files: calc.py#add\ntest: python3 -B check.py";

/** A run against a model of 3B. */
async function scene(script: Script[], files = {}, model = {}) {
  const stack = new AsyncDisposableStack();
  const server = stack.use(new ScriptedServer(script));
  Object.assign(server.models[0], { parameters: 3e9, ...model });
  const project = stack.use(await Project.create({ "calc.py": CALC, "check.py": CHECK, ...files }, server));
  const job = await project.job({ sandbox: "off" });
  const exec = (keys = PACKET, options = {}) => execPackets(job, written(packetOf(keys)), options);
  return { server, project, job, exec, [Symbol.asyncDispose]: () => stack.disposeAsync() };
}

Deno.test(
  "a small model starts afresh after a wrong answer, and is told the real names after a slip",
  python,
  async () => {
    await using s = await scene([addReply("a - b"), addReply("sums.plus(a, b)")], {
      "calc.py": `import sums\n\n\n${CALC}`,
      "sums.py": "def add_up(x, y):\n    return x + y\n",
    });
    // Samples that are written while a slow test runs are wrong too.
    s.server.otherwise = ({ messages }) => addReply(messages.length > 2 ? "sums.add_up(a, b)" : "a - b");
    const { record } = await s.exec(PACKET, { attempts: 5 });
    const [first, second] = s.server.chats;
    assert.equal(record.status, "verified");
    assert.deepEqual(second.messages, first.messages);
    assert.ok(second.options.temperature > first.options.temperature);
    assert.match(s.server.prompt(record.best - 1), /no `plus` in `sums`[^]*def add_up\(x, y\)/);
    assert.deepEqual(record.attempts.slice(0, 2).map(({ seed }) => seed), [
      first.options.seed,
      second.options.seed,
    ]);
    assert.partialDeepStrictEqual(s.project.events, [{
      type: "attempt_failed",
      attempt: 1,
      why: "AssertionError",
    }]);
  },
);

Deno.test(
  "a small model that hands a faulty function back writes it anew, from its signature on",
  python,
  async () => {
    const docstring = '    """The sum of two numbers, which may be negative, or fractions of any size."""\n';
    await using s = await scene([
      "def add(a, b):\n    return a * b\n```\n",
      "    return math.fsum([a, b])\n```\n",
    ], {
      "calc.py": `def add(a, b):\n${docstring}    return a * b\n`,
    }, { leavesOpen: true });
    const { record } = await s.exec(PACKET, { apply: true });
    assert.deepEqual(record.attempts.map(({ status }) => status), ["unchanged", "verified"]);
    assert.deepEqual([0, 1].map((n) => s.server.prompt(n).includes("a * b")), [true, false]);
    assert.equal(
      s.server.chats[1].messages.at(-1).content,
      "<think/>```python path=calc.py\ndef add(a, b):\n",
    );
    assert.equal(
      await s.project.read("calc.py"),
      `import math\n\n\ndef add(a, b):\n${docstring}    return math.fsum([a, b])\n`,
    );
  },
);

Deno.test(
  "a small model that hands back a function with no description says what is wrong first",
  python,
  async () => {
    const faulty = "def add(a, b):\n    return a * b\n";
    await using s = await scene(
      [
        `${faulty}\`\`\`\n`,
        " it multiplies.\nWait, or",
        "def add(a, b):\n    return a + b\n```\n",
      ],
      { "calc.py": faulty },
      { leavesOpen: true },
    );
    const { record } = await s.exec();
    assert.deepEqual(record.attempts.map(({ status }) => status), ["unchanged", "verified"]);
    assert.equal(s.server.chats[1].options.num_predict, 60);
    assert.equal(
      s.server.chats[2].messages.at(-1).content,
      "<think/>The test fails because it multiplies.\n\n```python path=calc.py\n",
    );
  },
);

Deno.test(
  "a small model that copies a fault goes on from where it hesitated, likeliest first",
  python,
  async () => {
    const faulty = "def add(a, b):\n    c = a * b\n    c = int(c)\n    return c\n";
    const copy = weighed(
      "def add(a, b):\n    c =",
      [" a", " d", 0.3],
      [" *", " +", 0.1],
      " b\n    c = int(c)\n    return c\n```",
    );
    const rest = { content: " b\n    c = int(c)\n", end: "stall" };
    await using s = await scene([copy, { ...rest, content: ` *${rest.content}` }, rest], {
      "calc.py": faulty,
    }, {
      leavesOpen: true,
    });
    s.server.otherwise = { end: "stall" };
    const { record } = await s.exec(PACKET, { apply: true });
    assert.deepEqual(record.attempts.map(({ status }) => status), ["unchanged", "failed", "verified"]);
    assert.equal(await s.project.read("calc.py"), faulty.replace("*", "+"));
    const [first, , third] = s.server.chats;
    assert.equal(first.logprobs, true);
    assert.deepEqual(
      third.messages,
      first.messages.with(-1, {
        role: "assistant",
        content: "<think/>```python path=calc.py\ndef add(a, b):\n    c = a +",
      }),
    );
  },
);

Deno.test("a small model is stopped when it goes on to invent what the file has", python, async () => {
  const plus = "def plus(a, b):\n    return a + b\n";
  const content =
    "def add(a, b):\n    return same(plus(a, b))\n\ndef same(x):\n    return x\n\n# Sums.\ndef plus(a, b):\n    return";
  await using s = await scene([{ content, end: "stall" }], {
    "calc.py": `${plus}\n\ndef add(a, b):\n    return a\n`,
  }, { leavesOpen: true });
  const { record } = await s.exec(PACKET, { apply: true });
  assert.deepEqual(record.attempts.map(({ status }) => status), ["verified"]);
  const text = await s.project.read("calc.py");
  assert.ok(text.startsWith(plus) && text.includes("def same(x)") && !text.includes("Sums"), text);
});

Deno.test(
  "a small model that starts by retyping its context is started at the function",
  python,
  async () => {
    const faulty = {
      "calc.py": "import functools\n\n\n@functools.cache\ndef add(a, b):\n    return a * b\n",
    };
    const detour = { content: "# Sums.\nimport functools\n", end: "stall" };
    await using s = await scene([detour, "(a, b):\n    return a + b\n```"], faulty, { leavesOpen: true });
    const { record } = await s.exec(PACKET, { apply: true });
    assert.deepEqual(record.attempts.map(({ status }) => status), ["verified"]);
    assert.match(s.server.chats[1].messages.at(-1).content, /path=calc.py\n@functools.cache\ndef add$/);
    assert.equal(await s.project.read("calc.py"), faulty["calc.py"].replace("*", "+"));
  },
);

Deno.test("the next samples are written while one is tested, in the server's spare slots", async () => {
  await using s = await scene([addReply("a + b")]);
  s.server.otherwise = { end: "stall" };
  const gate = `${s.project.home}/gate`;
  const test = `grep -q 'a + b' calc.py && until test -e ${gate}; do sleep 0.1; done`;
  const running = s.exec(`files: calc.py#add\ntest: ${test}`, { jobs: 2 });
  await eventually(() => s.server.chats.length === 3);
  await Deno.writeTextFile(gate, "");
  assert.deepEqual((await running).record.attempts.length, 1);
  await eventually(() => s.server.abandoned === 2);
});

Deno.test("with max_seconds the search outlasts the usual attempts, and tests no duplicate", async () => {
  await using s = await scene(["1", "1", "1", "1", "a + b"].map(addReply));
  s.server.otherwise = { end: "stall" };
  const { record } = await s.exec("files: calc.py#add\ntest: grep -q 'a + b' calc.py\nmax_seconds: 3000");
  assert.deepEqual(record.attempts.map(({ testSeconds }) => testSeconds > 0), [
    true,
    false,
    false,
    false,
    true,
  ]);
  const late = await s.exec("files: calc.py#add\nmax_seconds: 0.5");
  assert.deepEqual([late.record.status, late.record.attempts], ["no_code", []]);
  assert.match(late.record.message, /max_seconds/);
});

Deno.test("a change to a long method is taken as the lines that it replaces", async () => {
  const body = Array.from({ length: 90 }, (_, n) => `        x += ${n}\n`).join("");
  const text = `class A:\n    def f(self, x):\n${body}        return x\n`;
  const hunk =
    "<<<<<<< SEARCH\n    x += 89\n    return x\n=======\n    x += 89\n    return -x\n>>>>>>> REPLACE";
  await using s = await scene([block("a.py", hunk)], { "a.py": text });
  await s.exec("files: a.py#A.f", { apply: true });
  assert.equal(await s.project.read("a.py"), text.replace("return x", "return -x"));
});

Deno.test("a repair can add files to read and to change", async () => {
  await using s = await scene([addReply("1"), addReply("ONE") + block("lib.py", "ONE = 1")], {
    "notes.txt": "CANARY\n",
  });
  const run = await s.exec("files: calc.py#add");
  await assert.rejects(repairRun(s.job, run, "Look.", { read: ["../outside"] }), { status: "invalid" });
  await repairRun(s.job, run, "Name the one.", { read: ["notes.txt"], files: ["lib.py"], apply: true });
  assert.match(s.server.prompt(1), /CANARY/);
  assert.equal(await s.project.read("lib.py"), "ONE = 1\n");
});
