import assert from "node:assert/strict";
import { join } from "node:path";
import { explain, LexError } from "../../../src/core/errors.ts";
import { shellQuote } from "../../../src/core/platform.ts";
import type { Candidate } from "../../../src/candidate/candidate.ts";
import { blameSandbox } from "../../../src/verify/obstacles/blame_sandbox.ts";
import { cannotStart } from "../../../src/verify/obstacles/cannot_start.ts";
import { readReport } from "../../../src/verify/output/report.ts";
import { needs } from "../../support/needs.ts";
import { type Files, Project } from "../../support/project.ts";
import { needsBubblewrap } from "../../support/sandbox.ts";
import { CALC, captured, changesTo, judgeFor, UNITTEST, unittestFile, WRONG } from "../support.ts";

const python = await needs("python3");
const confined = { ignore: python.ignore || needsBubblewrap.ignore };

/** Cause and fix if the first run stops as invalid, else an empty text. */
async function obstacle(project: Project, command: string, target = "calc.py") {
  await using judge = await judgeFor(project, [target], { test: [command] });
  try {
    assert.equal((await judge.baseline()).result, "failed");
    return "";
  } catch (error) {
    if (!(error instanceof LexError) || error.status !== "invalid") throw error;
    return explain(error);
  }
}

const starts: [name: string, command: string, target: string, stops: boolean, files?: Files][] = [
  ["an unknown program", "no-such-runner -q", "calc.py", true],
  ["an unknown program, though the target is new", "no-such-runner new.py", "new.py", true],
  ["a script that is not executable", "./calc.py", "other.py", true],
  ["a command that sh cannot read", "echo 'a", "calc.py", true],
  ["a missing folder", "cd nowhere && true", "calc.py", true],
  ["a runner that is not installed", "python3 -m no_such_runner", "calc.py", true],
  ["a missing script", "python3 nope.py", "calc.py", true],
  ["a missing test file", "python3 -m unittest tests/test_nope.py", "calc.py", true],
  ["a missing test module", "python3 -m unittest tests.test_nope", "calc.py", true],
  ["a program that a script lacks", "sh check.sh", "calc.py", true, { "check.sh": "no-such-runner\n" }],
  ["a script that is yet to be written", "python3 tool.py --check", "tool.py", false],
  ["a package that is yet to be written", "python3 -m tool.cli", "tool/cli.py", false],
  ["a test that is yet to be written", "python3 -m unittest tests/test_new.py", "tests/test_new.py", false],
  ["a program that is yet to be written", "./bin/tool", "bin/tool", false],
  ["a module that the test imports", "python3 -m unittest test_new.py", "new.py", false, {
    "test_new.py": "import new\n",
  }],
  ["a shell function that is yet to be written", "sh check.sh", "lib.sh", false, {
    "lib.sh": "",
    "check.sh": ". ./lib.sh\nslugify a\n",
  }],
  ["a target that calls an unknown program", "sh tool.sh", "tool.sh", false, { "tool.sh": "ecoh hi\n" }],
  ["a test that fails", UNITTEST, "calc.py", false],
  ["a test that fails with code 127", "echo 'sh: 1: thing: not found'; exit 127", "calc.py", false],
];
for (const [name, command, target, stops, files] of starts) {
  Deno.test(`Judge.baseline() ${stops ? "stops" : "goes on"} for ${name}`, python, async () => {
    await using project = await Project.create({ ...CALC, ...files });
    assert.match(await obstacle(project, command, target), stops ? /cannot start/ : /^$/);
  });
}

Deno.test("Judge.baseline() stops for a formatter that cannot start", async () => {
  await using project = await Project.create(CALC);
  await using judge = await judgeFor(project, ["calc.py"], { format: ["no-such-formatter ."] });
  await assert.rejects(judge.baseline(), /format command .* cannot start/);
});

const complaints: [output: string, command: string, path?: string][] = [
  ["pytest.nofile", "pytest tests/test_nope.py", "tests/test_nope.py"],
  ["pytest.badflag", "pytest --nope"],
  ["node.nofile", "node --test nope.mjs", "nope.mjs"],
  ["deno.nofile", "deno test nope.ts", "nope.ts"],
  ["go.nofile", "go test ./nope", "nope/new.go"],
];
Deno.test("cannotStart() reads each runner's complaint, unless it is about the file to be made", () => {
  const error = (name: string, command: string, missing: string[]) => {
    const trial = {
      ...readReport(captured(name), "/repo"),
      command,
      kind: "test" as const,
      code: 1,
      timedOut: false,
    };
    return cannotStart(trial, {
      words: command.split(" "),
      targets: missing.map((path) => ({ path })),
      missing,
      absent: [],
    });
  };
  for (const [name, command, path] of complaints) {
    assert.ok(error(name, command, ["unrelated.txt"]), name);
    if (path) assert.equal(error(name, command, [path]), undefined, name);
  }
  for (const runner of ["pytest", "unittest", "node", "vitest", "jest", "deno", "go", "cargo"]) {
    for (const kind of ["fail", "broken"]) {
      assert.equal(error(`${runner}.${kind}`, `${runner} test calc`, []), undefined);
    }
  }
});

const onWindows: [output: string, code: number, absent: string[], want: RegExp][] = [
  [
    'Der Befehl "pytest" ist entweder falsch geschrieben oder\nkonnte nicht gefunden werden.',
    1,
    ["pytest"],
    /pytest is not on PATH/,
  ],
  ["Python wurde nicht gefunden.", 9009, [], /nicht gefunden.*`python` or `py`/],
  ["C:\\Program Files\\Python\\python.exe: No module named pytest", 1, [], /No module named pytest/],
  ["pytest was started by a virtualenv\nand\nfailed", 1, ["pytest"], /^$/],
];
Deno.test("cannotStart() knows a program that Windows lacks, in any language", () => {
  for (const [output, code, absent, want] of onWindows) {
    const trial = {
      ...readReport(output, "/repo"),
      command: "pytest",
      kind: "test" as const,
      code,
      timedOut: false,
    };
    const error = cannotStart(trial, { words: ["pytest"], targets: [], missing: [], absent });
    assert.match(error ? explain(error) : "", want);
  }
});

Deno.test("blameSandbox() does not stop a run for the cache of Apple's python3", {
  ignore: Deno.build.os === "windows",
}, async () => {
  await using project = await Project.create();
  const candidate = {
    sandbox: "sandbox-exec",
    run: () => Promise.resolve({ code: 0 }),
  } as unknown as Candidate;
  const stops = async (name: string) => {
    const output =
      `python3: error: couldn't create cache file '/var/folders/ab/cd/T/${name}' (errno=Operation not permitted)`;
    const evidence = { output, tests: "", targets: "", failingCode: "" };
    return (await blameSandbox(await project.job(), candidate, evidence)).some(({ plain }) => plain);
  };
  assert.deepEqual([await stops("xcrun_db-Ab3dEf7h"), await stops("data")], [false, true]);
});

const withTest = (...bodies: string[]) =>
  Project.create({ "calc.py": WRONG, "test_calc.py": unittestFile("import os, socket, calc", ...bodies) });

function listen() {
  const listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  return { port: listener.addr.port, [Symbol.dispose]: () => listener.close() };
}

Deno.test("Judge.baseline() names the port that answers outside the sandbox", confined, async () => {
  using service = listen();
  await using project = await withTest(`socket.create_connection(("127.0.0.1", ${service.port}))`);
  assert.ok((await obstacle(project, UNITTEST)).endsWith(`lex allow --port ${service.port}`));
  const nodeLike = `echo "Error: connect ECONNREFUSED 127.0.0.1:${service.port}"; exit 1`;
  assert.ok((await obstacle(project, nodeLike)).endsWith(`lex allow --port ${service.port}`));
});

Deno.test(
  "Judge.baseline() blames no port that is closed outside too, or that a test only speaks of",
  confined,
  async () => {
    using service = listen();
    await using project = await withTest(
      `self.assertEqual(calc.add(1, 2), "Connection refused: 127.0.0.1:${service.port}")`,
    );
    assert.equal(await obstacle(project, UNITTEST), "");
    // The far end of a connection of our own: the port is ours, and nothing listens on it.
    using connection = await Deno.connect({ hostname: "127.0.0.1", port: service.port });
    assert.equal(
      await obstacle(project, `echo "connect ECONNREFUSED 127.0.0.1:${connection.localAddr.port}"; exit 1`),
      "",
    );
  },
);

Deno.test("Judge.baseline() finds the port behind Node's bare fetch failure", {
  ignore: needsBubblewrap.ignore || (await needs("node")).ignore,
}, async () => {
  using service = listen();
  await using project = await Project.create({
    "a.test.mjs":
      `import test from "node:test";\ntest("a", () => fetch("http://127.0.0.1:${service.port}/"));\n`,
  });
  assert.ok((await obstacle(project, "node --test", "a.mjs")).endsWith(`lex allow --port ${service.port}`));
});

Deno.test("Judge only hints at a port when the server is the thing to be written", confined, async () => {
  using service = listen();
  await using project = await withTest(`socket.create_connection(("127.0.0.1", ${service.port}))`);
  await project.write({ "calc.py": "def serve(server):\n    server.listen()\n" });
  assert.equal(await obstacle(project, UNITTEST), "");
  await using judge = await judgeFor(project, ["calc.py"], { test: [UNITTEST] });
  const hints = await judge.explainFailure(
    await judge.verify(await changesTo(project, { "calc.py": WRONG })),
  );
  assert.ok(hints[0]!.endsWith(`lex allow --port ${service.port}`));
});

const variables: [name: string, body: string, stops: RegExp, hints?: RegExp][] = [
  ["stops for a removed variable", 'os.environ["SHOP_URL"]', /lex allow --env SHOP_URL$/],
  [
    "stops for a test's own complaint",
    'if not os.getenv("SHOP_URL"): raise RuntimeError("SHOP_URL is not set")',
    /--env SHOP_URL$/,
  ],
  ["goes on for a variable that is unset outside too", 'os.environ["OTHER_URL"]', /^$/],
  ["goes on for a dictionary's missing key", '{}["SHOP_URL"]', /^$/],
  [
    "goes on for an expected message",
    'self.assertEqual(calc.add(1, 2), "variable SHOP_URL is not set")',
    /^$/,
  ],
  [
    "hints at a variable that a failing test reads",
    'self.assertEqual(os.getenv("SHOP_URL"), "x")',
    /^$/,
    /--env SHOP_URL/,
  ],
];
for (const [name, body, stops, hints] of variables) {
  Deno.test(`Judge ${name}`, python, async () => {
    await using project = await withTest(body);
    project.env.SHOP_URL = "made-up";
    assert.match(await obstacle(project, UNITTEST), stops);
    if (!hints) return;
    await using judge = await judgeFor(project, ["calc.py"], { test: [UNITTEST] });
    const verdict = await judge.verify(await changesTo(project, { "calc.py": "" }));
    assert.match((await judge.explainFailure(verdict)).join(), hints);
  });
}

Deno.test(
  "Judge.baseline() names a hidden path and then a read-only one, quoted for the shell",
  confined,
  async () => {
    await using project = await Project.create(CALC);
    const folder = join(project.folder, "shared data $HOME");
    await Deno.mkdir(folder);
    await Deno.writeTextFile(join(folder, "in.txt"), "");
    const open = (name: string, mode: string) =>
      `python3 -c ${shellQuote(`open(${JSON.stringify(join(folder, name))}, "${mode}")`)}`;
    assert.ok((await obstacle(project, open("in.txt", "r"))).endsWith(`lex allow --read '${folder}/in.txt'`));
    assert.equal(await obstacle(project, open("absent.txt", "r")), "");
    await project.configure(JSON.stringify({ grants: { [project.root]: { read: [folder] } } }));
    assert.ok((await obstacle(project, open("out.txt", "w"))).endsWith(`lex allow --write '${folder}'`));
    await project.configure(JSON.stringify({ grants: { [project.root]: { write: [folder] } } }));
    assert.equal(await obstacle(project, `${open("out.txt", "w")} && false`), "");
  },
);

Deno.test("Judge.baseline() stops for a download", {
  ignore: needsBubblewrap.ignore || (await needs("cargo")).ignore,
}, async () => {
  await using project = await Project.create({
    "Cargo.toml":
      '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n\n[dependencies]\nitoa = "1"\n',
    "src/lib.rs": "",
  });
  assert.match(await obstacle(project, "cargo test", "src/lib.rs"), /tries to download/);
});
