import assert from "node:assert/strict";
import { readGrammar } from "../../../src/core/runtime.ts";
import { chooseModel } from "../../../src/model/choice/choose.ts";
import { packetWith } from "../../../src/packet/packet.ts";
import { rewriteQuestion } from "../../../src/tasks/sites/question.ts";
import { workSites } from "../../../src/tasks/sites/work_sites.ts";
import { Project } from "../../support/project.ts";
import { ScriptedServer } from "../../support/scripted_server.ts";

const python = (code: string) => `\`\`\`python\n${code}\n\`\`\`\n`;

/** A linter whose rules are expressions. */
const linter = (rules: Record<string, RegExp>) => (text: string) =>
  Object.entries(rules).flatMap(([rule, search]) =>
    [...text.matchAll(new RegExp(search, "g"))].map(({ index, 0: { length } }) => (
      {
        rule,
        message: "is wrong",
        line: text.slice(0, index).split("\n").length,
        span: { start: index, end: index + length },
      }
    ))
  );

const NONE = linter({ E711: /== None/, T201: /print/ });

/** Runs the engine in this thread on one file. `answer` gets the code that is asked about, and the whole prompt. */
async function mend(
  text: string,
  answer,
  { lint = NONE, fails = (_text: string): string[] => [], searchMs = 0, ...input } = {},
) {
  await using server = new ScriptedServer();
  server.otherwise = ({ messages }) => {
    const prompt = messages.findLast(({ role }) => role === "user")!.content;
    return answer([...prompt.matchAll(/```python\n([^]*?)\n```/g)].at(-1)![1], prompt);
  };
  await using project = await Project.create({ "a.py": text }, server);
  const { model } = await chooseModel(await project.job());
  const decoded = (changes) => changes.length > 0 ? new TextDecoder().decode(changes[0].after) : text;
  const counts = { searches: 0, tests: 0 };
  const remembered = [];
  const host = Object.fromEntries(
    Object.entries({
      readGrammar,
      emit() {},
      begin: () => 0,
      takeModel: () => model,
      releaseModel() {},
      harmOf(changes) {
        counts.tests++;
        const names = fails(decoded(changes));
        return names.length > 0 ? { names, feedback: `${names} failed` } : undefined;
      },
      remember: (entry) => remembered.push(entry),
      save() {},
    }).map(([name, call]) => [name, (...args) => Promise.resolve(call(...args))]),
  );
  const given = {
    root: project.root,
    granted: [],
    packet: packetWith({}),
    paths: ["a.py"],
    attempts: 3,
    jobs: 1,
    deadline: Infinity,
    remembered: [],
    ...input,
  };
  const outcome = await workSites(given, host, new AbortController().signal, () => ({
    replays: true,
    remains: "It is still there.",
    async find(files, without) {
      counts.searches++;
      await new Promise((resolve) => setTimeout(resolve, searchMs));
      return lint(decoded(await files.changes(without))).map((site) => ({ ...site, path: "a.py" }));
    },
    question: (scene) => rewriteQuestion(scene, { task: scene.site.rule }),
  }));
  const prompts = server.chats.map((_, index) => server.prompt(index));
  return { ...outcome, ...counts, text: decoded(outcome.changes), prompts, remembered };
}

const lines = (count: number, line: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => `${line(index)}\n`).join("");
const isNone = (code: string) => python(code.replaceAll("== None", "is None"));

Deno.test("one answer mends sixty like sites, which are tested once and audited by one example", async () => {
  const done = await mend(lines(60, (n) => `a${n} = b${n}.c == None`), isNone);
  assert.equal(done.text, lines(60, (n) => `a${n} = b${n}.c is None`));
  assert.deepEqual(done.sites, { found: 60, done: 60, by: { rule: 0, replay: 59, model: 1 }, left: [] });
  assert.deepEqual([done.prompts.length, done.tests, done.searches], [1, 1, 3]);
  assert.match(
    done.digest,
    /^@@ a.py:1 E711 \(one of 60 like edits, in 1 file\)\n-a0 = b0.c == None\n\+a0 = b0.c is None\n[^@]*$/,
  );
});

const FUNCTION =
  "import os\n\n\ndef f(a):\n    for b in a:\n        # Why.\n        if b == None:\n            log(b)\n            os.sync()\n    return a\n";
const MENDED = FUNCTION.replace("== None", "is None");
const replies: [string, string, want?: string][] = [
  ["the statement", python("if b is None:\n    log(b)\n    os.sync()")],
  ["the statement, indented and with tabs", python("\t\tif b is None:\n\t\t\tlog(b)\n\t\t\tos.sync()")],
  [
    "the statement under the lines that it stands in",
    python("def f(a):\n    for b in a:\n        if b is None:\n            log(b)\n            os.sync()"),
  ],
  ["the whole definition", `Sure:\n${python(MENDED.slice(12))}It is mended.`],
  ["the whole definition, less its comment", python(MENDED.slice(12).replace("        # Why.\n", ""))],
  ["the whole file", python(MENDED)],
  [
    "a search and replace block",
    "a.py\n```\n<<<<<<< SEARCH\n        if b == None:\n=======\n        if b is None:\n>>>>>>> REPLACE\n```",
  ],
  [
    "code with a new import",
    python("import operator\n\nif operator.is_(b, None):\n    log(b)\n    os.sync()"),
    FUNCTION.replace("os\n", "os\nimport operator\n").replace("b == None", "operator.is_(b, None)"),
  ],
  ["code that drops a statement", python("if b is None:\n    log(b)"), FUNCTION],
  [
    "code that leaves a part out",
    python("if b is None:\n    # ... rest of the code unchanged\n    log(b)\n    os.sync()"),
    FUNCTION,
  ],
  ["code that does not parse", python("if b is None\n    log(b)\n    os.sync()"), FUNCTION],
  ["code with a new finding", python("if b is None:\n    log(b)\n    print(b)\n    os.sync()"), FUNCTION],
];
for (const [name, reply, want = MENDED] of replies) {
  Deno.test(`a site ${want === FUNCTION ? "refuses" : "takes"} ${name}`, async () => {
    const done = await mend(FUNCTION, () => reply, { attempts: 1 });
    assert.equal(done.text, want);
    assert.equal(done.sites.left.length, want === FUNCTION ? 1 : 0);
  });
}

Deno.test("after a failure the model is told why, and shown more", async () => {
  const done = await mend(
    FUNCTION,
    (code, prompt) => /still there/.test(prompt) ? isNone(code) : python(code.replace("log(b)", "log(b, 1)")),
  );
  assert.equal(done.text, MENDED);
  assert.deepEqual(done.prompts.map((prompt) => /^for b in a:$/m.test(prompt)), [false, true]);
});

Deno.test("a site that the model says must stay is left with its reason, and not asked about again", async () => {
  const done = await mend("a = b == None\n", () => "KEEP: b is a column");
  assert.deepEqual(done.sites.left, [{
    path: "a.py",
    line: 1,
    rule: "E711",
    message: "E711 is wrong",
    why: "b is a column",
  }]);
  assert.equal(done.prompts.length, 1);
});

Deno.test("the one replay that breaks a test is left, and the others are kept", async () => {
  const fails = (text: string) => text.includes("b7 is None") ? ["test_seven"] : [];
  const done = await mend(lines(20, (n) => `a = b${n} == None`), isNone, { fails });
  assert.equal(done.text, lines(20, (n) => `a = b${n} ${n === 7 ? "==" : "is"} None`));
  assert.deepEqual(done.sites.left.map(({ line, why }) => [line, why]), [[8, "breaks test_seven"]]);
  assert.equal(done.sites.done, 19);
  assert.match(done.prompts.at(-1)!, /test_seven failed/);
});

Deno.test("an edit that causes a finding on another line is taken out", async () => {
  const lint = (
    text: string,
  ) => [...NONE(text), ...text.includes("c is None") ? linter({ X1: /last/ })(text) : []];
  const done = await mend("a = b == None\na = c == None\na = d == None\nlast()\n", isNone, { lint });
  assert.equal(done.text, "a = b is None\na = c == None\na = d is None\nlast()\n");
  assert.deepEqual(done.sites.left.map(({ why }) => why), ["the edit caused X1"]);
});

Deno.test("findings that a blocking one hid are mended in the next round", async () => {
  const lint = (text: string) =>
    text.includes("stop")
      ? linter({ E999: /stop/ })(text).map((site) => ({ ...site, blocks: true }))
      : NONE(text);
  const done = await mend("stop()\n\n\n\n\na = b == None\n", (code) => isNone(code.replace("stop", "go")), {
    lint,
  });
  assert.equal(done.text, "go()\n\n\n\n\na = b is None\n");
  assert.deepEqual([done.sites.found, done.sites.done], [2, 2]);
});

Deno.test("one root cause clears many findings with one question", async () => {
  const lint = (text: string) => text.includes("import os") ? [] : linter({ F821: /os\./ })(text);
  const done = await mend(lines(20, (n) => `os.f${n}()`), (code) => python(`import os\n\n${code}`), {
    lint,
    searchMs: 50,
  });
  assert.match(done.text, /^import os\n+os\.f0/);
  assert.deepEqual([done.prompts.length, done.sites.done, done.sites.by.model], [1, 20, 20]);
});

Deno.test("an import that the edits left unused goes, and comes back with an edit that is taken out", async () => {
  const text = "import os, old\n\na = old.f()\nb = old.g()\nos.sync()\n";
  const options = { lint: linter({ X: /old\./ }), attempts: 1 };
  const answer = (code: string) => python(`import new\n${code.replace("old", "new")}`);
  assert.equal(
    (await mend(text, answer, options)).text,
    "import os\nimport new\n\na = new.f()\nb = new.g()\nos.sync()\n",
  );
  const fails = (text: string) => text.includes("new.f") ? ["test_f"] : [];
  assert.equal(
    (await mend(text, answer, { ...options, fails })).text,
    "import os, old\nimport new\n\na = old.f()\nb = new.g()\nos.sync()\n",
  );
});

Deno.test("a second run uses the answers of the first, and asks only about the rest", async () => {
  const text = "a = b == None\n\n\nprint(a)\n";
  const first = await mend(text, isNone, { attempts: 1 });
  const second = await mend(text, (code) => python(code.replace("print", "log")), {
    remembered: first.remembered,
  });
  assert.equal(second.text, "a = b is None\n\n\nlog(a)\n");
  assert.equal(second.prompts.length, 1);
});

Deno.test("a rule at which the model keeps failing is given up, and the others are not", async () => {
  const done = await mend(`${lines(50, (n) => `print(${n})`)}a = b == None\n`, isNone);
  assert.deepEqual([done.sites.done, done.prompts.length], [1, 21]);
  assert.match(done.sites.left.at(-1)!.why, /20 failures in a row/);
});

Deno.test("nothing is asked once the time is up", async () => {
  const done = await mend("a = b == None\n", isNone, { deadline: 0 });
  assert.deepEqual([done.prompts.length, done.stopped, done.sites.left[0].why], [
    0,
    "The time ran out.",
    "not reached",
  ]);
});

Deno.test("the comment that ends a line, and the quotes of a copied line, stay as they were", async () => {
  const text = "if a == None:  # rare\n    log( 'a' )\n";
  assert.equal(
    (await mend(text, () => python('if a is None:\n    log("a")'))).text,
    text.replace("==", "is"),
  );
});

Deno.test("a site refuses code that drops a condition and keeps its body", async () => {
  const text = "if a == None:\n    if is_safe(b):\n        delete(b)\n";
  assert.equal((await mend(text, () => python("if a is None:\n    delete(b)"), { attempts: 1 })).text, text);
});

Deno.test("a guard round a loop's only statement is not taken for the loop", async () => {
  const text = "for key in node.tags:\n    log(node.tags[key] == None)\n";
  const reply = python("if node.tags[key]:\n    log(node.tags[key] is None)");
  assert.equal(
    (await mend(text, () => reply, { attempts: 1 })).text,
    "for key in node.tags:\n    if node.tags[key]:\n        log(node.tags[key] is None)\n",
  );
});
