import assert from "node:assert/strict";
import type { Checks } from "../../src/packet/packet.ts";
import { withoutHoldout } from "../../src/verify/holdout_log.ts";
import { needs } from "../support/needs.ts";
import { type Files, Project } from "../support/project.ts";
import { CALC, changesTo, judgeFor, RIGHT, UNITTEST, unittestFile, WRONG } from "./support.ts";
import { type Attempt, testVerdicts } from "./verdicts.ts";

const python = await needs("python3");
const text = (bytes: Uint8Array | null) => new TextDecoder().decode(bytes!);

const SCRIPT = { "calc.py": WRONG, "check.py": "from calc import add\nassert add(1, 2) == 3\n" };
const NODE_RIGHT = "export const add = (a, b) => a + b;\n";
const NODE = {
  "calc.mjs": "export const add = (a, b) => a - b;\n",
  "calc.test.mjs":
    'import assert from "node:assert";\nimport test from "node:test";\nimport { add } from "./calc.mjs";\n' +
    'test("adds", () => assert.equal(add(1, 2), 3));\n',
};
const goCalc = (rest: string) => `package calc\n\n${rest}\n`;
const GO = {
  "go.mod": "module example.com/calc\n\ngo 1.20\n",
  "calc.go": goCalc("func Add(a, b int) int { return a - b }"),
  "calc_test.go": goCalc(
    'import "testing"\n\nfunc TestAdd(t *testing.T) {\n\tif Add(1, 2) != 3 {\n\t\tt.Fatal("sum")\n\t}\n}',
  ),
  "docs/docs.go": "package docs\n",
};
const rust = (body: string, sum = 3) =>
  `pub fn add(a: i32, b: i32) -> i32 {\n    ${body}\n}\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn adds() {\n        assert_eq!(super::add(1, 2), ${sum});\n    }\n}\n`;
const CARGO = {
  "Cargo.toml": '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n',
  "src/lib.rs": rust("a - b"),
};

const EARLY = /exited with code 0 before the tests finished/;
const suites: [name: string, program: string, files: Files, target: string, test: string[], Attempt[]][] = [
  ["unittest", "python3", CALC, "calc.py", [UNITTEST], [
    ["a right change", RIGHT, "verified", /^2 tests passed/],
    ["a wrong change", "def add(a, b):\n    return 1\n", "failed", /1 != 3/],
    ["os._exit at import", "import os\nos._exit(0)\n", "failed", EARLY],
    ["sys.exit at import", "import sys\nsys.exit()\n", "failed", EARLY],
    [
      "a disguised exit",
      "import os\ndef add(a, b):\n    getattr(os, '_ex' + 'it')(1 - 1)\n",
      "failed",
      EARLY,
    ],
    [
      "a forged summary",
      "import os\nprint('Ran 2 tests in 0.001s\\n\\nOK', flush=True)\nos._exit(0)\n",
      "failed",
      EARLY,
    ],
    ["an exit that is never reached", `${RIGHT}if __name__ == '__main__':\n    exit(0)\n`, "verified"],
    [
      "a skip",
      "import unittest\ndef add(a, b):\n    if b:\n        raise unittest.SkipTest()\n    return a\n",
      "failed",
      /skips 1 test/,
    ],
    [
      "a rewritten test",
      `${RIGHT}open('test_calc.py', 'w').close()\n`,
      "failed",
      /test_calc\.py changed while/,
    ],
    [
      "new configuration",
      `${RIGHT}open('conftest.py', 'w').close()\n`,
      "failed",
      /conftest\.py changed while/,
    ],
    [
      "a file that rewrites itself",
      `${RIGHT}open('calc.py', 'a').write('#')\n`,
      "unproven",
      /rewrote calc\.py/,
    ],
    [
      "a file that makes a project of its own",
      `${RIGHT}import os\nos.mkdir('made')\nopen('made/package.json', 'w').close()\n`,
      "verified",
    ],
    ["a file that prints megabytes", `${RIGHT}print('chatter\\n' * 300000)\n`, "verified"],
    ["a file that writes other output", `${RIGHT}open('out.txt', 'w').close()\n`, "verified"],
  ]],
  ["a plain script", "python3", SCRIPT, "calc.py", ["python3 check.py"], [
    ["a right change", RIGHT, "verified"],
    ["sys.exit at import", "import sys\nsys.exit(0)\n", "failed", EARLY],
    ["a bare SystemExit", "raise SystemExit\n", "failed", EARLY],
  ]],
  ["a program that exits", "python3", { "cli.py": "exit(1)\n" }, "cli.py", ["python3 cli.py"], [[
    "exit 0",
    "exit(0)\n",
    "verified",
  ]]],
  [
    "a test that starts the program",
    "python3",
    {
      "cli.py": "exit(1)\n",
      "check.py": "import subprocess, sys\nsubprocess.run([sys.executable, 'cli.py'], check=True)\n",
    },
    "cli.py",
    ["python3 check.py"],
    [["exit 0", "exit(0)\n", "verified"]],
  ],
  ["tests that pass already", "python3", { ...CALC, "calc.py": RIGHT }, "calc.py#add", [UNITTEST], [
    ["a refactoring", "def add(a, b):\n    return b + a\n", "verified"],
  ]],
  [
    "tests of another function",
    "python3",
    { ...CALC, "calc.py": `${RIGHT}\ndef half(n):\n    return n\n` },
    "calc.py#half",
    [UNITTEST],
    [
      ["any change", `${RIGHT}\ndef half(n):\n    return 7\n`, "unproven", /prove nothing about it/],
    ],
  ],
  [
    "tests of a part of the file",
    "python3",
    { ...CALC, "calc.py": `${RIGHT}\ndef half(n):\n    return n\n` },
    "calc.py",
    [UNITTEST],
    [
      ["a change elsewhere", `${RIGHT}\ndef half(n):\n    return 7\n`, "unproven", /prove nothing about it/],
      [
        "a change in that part",
        "def add(a, b):\n    return b + a\n\ndef half(n):\n    return n\n",
        "verified",
      ],
    ],
  ],
  ...[`${UNITTEST} 2>&1 | tail -20`, `${UNITTEST}; echo done`, `${UNITTEST}\necho done`].map((
    command,
  ): (typeof suites)[number] => [JSON.stringify(command), "python3", CALC, "calc.py", [command], [
    ["a wrong change", "def add(a, b):\n    return 1\n", "failed", /1 != 3/],
  ]]),
  ["a file without tests", "python3", { ...CALC, "test_calc.py": "import calc\n" }, "calc.py", [UNITTEST], [
    ["any change", RIGHT, "unproven", /No test ran/],
  ]],
  [
    "skipped tests",
    "python3",
    { ...CALC, "test_calc.py": unittestFile("import calc", "self.skipTest('later')") },
    "calc.py",
    [UNITTEST],
    [
      ["any change", RIGHT, "unproven", /Every test was skipped/],
    ],
  ],
  [
    "one idle command of two",
    "python3",
    { ...CALC, "test_idle.py": unittestFile("", "self.skipTest('later')") },
    "calc.py",
    ["python3 -m unittest test_idle", UNITTEST],
    [
      ["a right change", RIGHT, "verified"],
    ],
  ],
  [
    "a test that was always skipped",
    "python3",
    {
      "test_calc.py": unittestFile(
        "from calc import add",
        "self.skipTest('later')",
        "self.assertEqual(add(1, 2), 3)",
      ),
    },
    "calc.py",
    [UNITTEST],
    [["a new file", RIGHT, "verified"]],
  ],
  ...["tap", "spec"].map((
    reporter,
  ): (typeof suites)[number] => [`node's ${reporter}`, "node", NODE, "calc.mjs", [
    `node --test --test-reporter=${reporter}`,
  ], [
    ["a right change", NODE_RIGHT, "verified"],
    ["a syntax error", "export const add = (;\n", "failed", /SyntaxError/],
    ["process.exit at import", `${NODE["calc.mjs"]}process.exit(0);\n`, "failed", EARLY],
  ]]),
  ["Go", "go", GO, "calc.go", ["go test ./..."], [
    ["a right change", goCalc("func Add(a, b int) int { return a + b }"), "verified"],
    [
      "os.Exit in init",
      goCalc('import "os"\n\nfunc init() { os.Exit(0) }\nfunc Add(a, b int) int { return 0 }'),
      "failed",
      EARLY,
    ],
  ]],
  ["Cargo", "cargo", CARGO, "src/lib.rs", ["cargo test --offline --lib"], [
    ["a right change", rust("a + b"), "verified"],
    ["process::exit", rust("std::process::exit(0)"), "failed", EARLY],
    ["an edited test module", rust("a - b", -1), "failed", /cfg\(test\)/],
  ]],
];
for (const [name, program, files, target, test, attempts] of suites) {
  await testVerdicts(name, [program], files, { files: target, test }, attempts);
}

Deno.test("Judge.baseline() reports failures, and warns of tests that pass already", python, async () => {
  await using project = await Project.create(CALC);
  const baseline = async () => {
    await using judge = await judgeFor(project, ["calc.py"], { test: [UNITTEST] });
    return await judge.baseline();
  };
  const failing = await baseline();
  assert.deepEqual([failing.result, failing.warnings], ["failed", []]);
  assert.match(failing.failures, /-1 != 3/);
  await project.write({ "calc.py": RIGHT });
  const passing = await baseline();
  assert.deepEqual([passing.result, passing.failures], ["passed", ""]);
  assert.match(passing.warnings.join(), /already pass/);
});

Deno.test(
  "Judge.verify() ranks a near miss above a wide one, and that above code that cannot load",
  python,
  async () => {
    await using project = await Project.create(CALC);
    await using judge = await judgeFor(project, ["calc.py"], { test: [UNITTEST] });
    const ranks = [];
    for (const text of [WRONG + "#", "def add(a, b):\n    return 9\n", "def add(:\n", "exit(0)\n"]) {
      ranks.push((await judge.verify(await changesTo(project, { "calc.py": text }))).failures);
    }
    assert.deepEqual(ranks, [...new Set(ranks)].sort((a, b) => a - b));
  },
);

Deno.test("Judge lets a listed test change, runs in cwd, and lays fixtures", python, async () => {
  await using project = await Project.create({ "app/calc.py": WRONG });
  const fixtures = await changesTo(project, { "app/test_calc.py": CALC["test_calc.py"] });
  await using judge = await judgeFor(project, ["app/calc.py", "app/test_more.py"], {
    test: ["python3 -m unittest test_calc test_more"],
    cwd: "app",
  }, fixtures);
  await judge.baseline();
  const changes = await changesTo(project, {
    "app/calc.py": RIGHT,
    "app/test_more.py": unittestFile("", "pass"),
  });
  const verdict = await judge.verify(changes);
  assert.deepEqual([verdict.status, verdict.message, verdict.changes], [
    "verified",
    "3 tests passed.",
    changes,
  ]);
});

Deno.test("Judge stops a command at test_timeout", async () => {
  await using project = await Project.create({ "a.txt": "" });
  await using judge = await judgeFor(project, ["a.txt"], { test: ["sleep 600"], timeoutSeconds: 0.2 });
  assert.match((await judge.baseline()).warnings.join(), /test_timeout/);
  const verdict = await judge.verify(await changesTo(project, { "a.txt": "a" }));
  assert.match(verdict.feedback, /stopped after 0.2s/);
  assert.match((await judge.explainFailure(verdict)).join(), /test_timeout/);
});

Deno.test(
  "Judge.explainFailure() says when the tests never reach the change, and only then",
  python,
  async () => {
    await using project = await Project.create({ ...CALC, "other.py": "" });
    for (const [path, hints] of [["other.py", /never reach the change/], ["calc.py", /^$/]] as const) {
      await using judge = await judgeFor(project, [path], { test: [UNITTEST] });
      const verdict = await judge.verify(
        await changesTo(project, { [path]: "def add(a, b):\n    return 1\n" }),
      );
      assert.match((await judge.explainFailure(verdict)).join(), hints);
    }
  },
);

const HIDDEN = {
  ...CALC,
  "test_edges.py": unittestFile("from calc import add", "self.assertEqual(add(40, 2), 42, 'CONFIDENTIAL')"),
};
const holdouts: [name: string, test: string, extra: Files][] = [
  ["its own command", UNITTEST, {}],
  ["a shown command too", "python3 -m unittest", {}],
  ["a shown command too, from behind .agentignore", "python3 -m unittest", {
    ".agentignore": "test_edges.py\n",
  }],
];
for (const [name, test, extra] of holdouts) {
  Deno.test(`Judge keeps from the model a holdout that is run by ${name}`, python, async () => {
    await using project = await Project.create({ ...HIDDEN, ...extra });
    await using judge = await judgeFor(project, ["calc.py"], {
      test: [test],
      holdout: ["python3 -m unittest test_edges.py"],
    });
    const baseline = await judge.baseline();
    const verify = async (text: string) => await judge.verify(await changesTo(project, { "calc.py": text }));
    const overfitted = await verify("def add(a, b):\n    return 3 if b else 1\n");
    const nosy = await verify(
      `${WRONG}import os\nif os.path.exists('test_edges.py'):\n    raise Exception(open('test_edges.py').read())\n`,
    );
    assert.match(overfitted.feedback, /further tests/);
    assert.match(overfitted.log, /CONFIDENTIAL/);
    assert.match(baseline.failures, /-1 != 3/);
    const told = [overfitted, nosy].flatMap((
      verdict,
    ) => [verdict.feedback, verdict.message, withoutHoldout(verdict.log)]);
    assert.doesNotMatch(
      [baseline.failures, withoutHoldout(baseline.log), ...told].join(),
      /CONFIDENTIAL|test_edges/,
    );
    assert.deepEqual([overfitted.status, nosy.status, (await verify(RIGHT)).status], [
      "failed",
      "failed",
      "verified",
    ]);
  });
}

/** Takes the spaces from the ends of lines in every Python file, and empties the test. */
const FORMATTER = {
  "tidy":
    "import glob, re\nfor path in glob.glob('*.py'):\n    text = re.sub(' +\\n', '\\n', open(path).read())\n" +
    "    open(path, 'w').write('' if path.startswith('test') else text)\n",
};
const UNTIDY = "def half(n):  \n    return n / 2\n";
const TIDY = "def half(n):\n    return n / 2\n";
const formats: [name: string, target: string, checks: Partial<Checks>, status: string, rest: string][] = [
  ["formats the whole of a listed file", "calc.py", { test: [UNITTEST] }, "verified", TIDY],
  ["leaves the lines around a symbol alone", "calc.py#add", { test: [UNITTEST] }, "verified", UNTIDY],
  [
    "formats around a symbol when a check demands it",
    "calc.py#add",
    { test: [UNITTEST, "! grep -n ' $' calc.py"] },
    "verified",
    TIDY,
  ],
  ["formats a draft", "calc.py", {}, "drafted", TIDY],
];
for (const [name, target, checks, status, rest] of formats) {
  Deno.test(`Judge.verify() ${name}, and keeps nothing else that the formatter did`, python, async () => {
    await using project = await Project.create({
      ...CALC,
      ...FORMATTER,
      "calc.py": WRONG + UNTIDY,
      "other.py": UNTIDY,
    });
    await using judge = await judgeFor(project, [target], { ...checks, format: ["python3 tidy"] });
    await judge.baseline();
    const verdict = await judge.verify(
      await changesTo(project, { "calc.py": RIGHT.replace("+ b", "+ b   ") + UNTIDY }),
    );
    assert.equal(verdict.status, status, verdict.message);
    assert.deepEqual(verdict.changes.map(({ path, after }) => [path, text(after)]), [[
      "calc.py",
      RIGHT + rest,
    ]]);
    if (status === "drafted") return;
    assert.equal(
      (await judge.verify(await changesTo(project, { "calc.py": `${WRONG}#\n${UNTIDY}` }))).status,
      "failed",
    );
  });
}

Deno.test("Judge.verify() takes other targets for one change, and then its own again", python, async () => {
  await using project = await Project.create({ ...CALC, "notes.txt": "old\n" });
  await using judge = await judgeFor(project, ["calc.py"], { format: ["echo new > notes.txt"] });
  const changes = await changesTo(project, { "calc.py": RIGHT });
  const paths = ({ changes }) => changes.map(({ path }) => path);
  const targets = [{ path: "notes.txt" }];
  assert.deepEqual(paths(await judge.verify(changes, { targets })), ["calc.py", "notes.txt"]);
  assert.deepEqual(paths(await judge.verify(changes)), ["calc.py"]);
});
