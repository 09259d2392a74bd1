import { CALC, RIGHT, UNITTEST, unittestFile, WRONG } from "../support.ts";
import { testVerdicts } from "../verdicts.ts";

const PYTHON = ["python3"];
const STUB = "def add(a, b):\n    return 0\n";
const MUL = "def mul(a, b):\n    return a * b\n";
const UNCALLED = /No test calls \S+#add\./i;
const EARLY = /exited with code 0 before the tests finished/;

// Reach

const importsAdd = { "test_calc.py": unittestFile("from calc import add", "pass") };
await testVerdicts("a test that only imports", PYTHON, importsAdd, {
  files: "calc.py",
  test: ["grep -q add calc.py", UNITTEST],
}, [
  ["a new function", WRONG, "unproven", UNCALLED],
  ["one that its own example calls", `${WRONG}\nprint(add(1, 2))\n`, "unproven", UNCALLED],
  ["one that only an unused value calls", `${WRONG}\nTHREE = add(1, 2)\n`, "unproven", UNCALLED],
  ["a mere value", "add = max\n", "verified", /cannot tell whether they use/],
]);

await testVerdicts("tests of a part of the change", PYTHON, { ...CALC, "other.py": "" }, {
  files: ["calc.py", "other.py", "conf.json"],
  test: UNITTEST,
}, [
  ["a file that none loads", { "calc.py": RIGHT, "other.py": MUL }, "unproven", /No test loads other\.py/],
  ["a function that none calls", RIGHT + MUL, "verified", /No test calls calc\.py#mul\./],
  ["data", { "calc.py": RIGHT, "conf.json": "{}" }, "verified", /whether the tests use conf\.json/],
]);

await testVerdicts(
  "a test that swallows errors",
  PYTHON,
  { "test_calc.py": unittestFile("import calc", "try: assert calc.add(1, 2) == 3\n        except: pass") },
  { files: "calc.py#add", test: UNITTEST },
  [["a new function", WRONG, "unproven", /prove nothing about it/]],
);

await testVerdicts(
  "a test of a value",
  PYTHON,
  {
    "test_calc.py": unittestFile("from calc import THREE", "assert THREE == 3"),
  },
  { files: "calc.py", test: UNITTEST },
  [["the function behind it", `${RIGHT}\nTHREE = add(1, 2)\n`, "verified"]],
);

await testVerdicts(
  "a test that is expected to fail",
  PYTHON,
  {
    "test_calc.py": unittestFile("from calc import add, mul", "assert mul(2, 3) == 6") +
      "\nclass A(unittest.TestCase):\n    @unittest.expectedFailure\n    def test(self): assert add(1, 2) == 3\n",
  },
  { files: ["calc.py#add", "calc.py#mul"], test: UNITTEST },
  [["what only it calls", WRONG + MUL, "unproven", UNCALLED]],
);

const WITH_EXAMPLE = RIGHT.replace(":\n", ':\n    """\n    >>> add(1, 0)\n    1\n    """\n');
for (const [goal, status] of [["Write add.", "unproven"], ["Write add, with a test.", "verified"]] as const) {
  await testVerdicts(`doctests and the goal "${goal}"`, PYTHON, {}, {
    goal,
    files: "calc.py",
    test: "python3 -m doctest calc.py",
  }, [["a function with its own example", WITH_EXAMPLE, status]]);
}

await testVerdicts(
  "a script that only prints its verdict",
  PYTHON,
  {
    "check.py": "from calc import add\nprint('FAILED: 0' if add(1, 2) == 3 else 'FAIL: add')\n",
  },
  { files: "calc.py", test: "python3 check.py" },
  [
    ["a wrong change", WRONG, "unproven", /printed a failure: FAIL: add/],
    ["a right one", RIGHT, "verified"],
  ],
);

await testVerdicts("a command that only finds the file", [], {}, {
  files: "calc.py",
  test: "test -f calc.py",
}, [
  ["a new function", WRONG, "unproven", /prove nothing about it/],
]);

const layoutCheck = { "black": "#!/bin/sh\ntest $(wc -l < calc.py) -lt 9\n" };
for (const [tests, text, status] of [[importsAdd, WRONG, "unproven"], [CALC, RIGHT, "verified"]] as const) {
  await testVerdicts(
    `a layout check before tests that give ${status}`,
    PYTHON,
    { ...tests, ...layoutCheck },
    {
      files: "calc.py",
      test: `sh black && ${UNITTEST}`,
    },
    [["a tidy change", text, status, /^2 tests passed\.$|No test calls/]],
  );
}

const denoAdd = (body: string) => `export const add = (a: number, b: number) => ${body};\n`;
await testVerdicts(
  "Deno, whose tests may write no file",
  [],
  {
    "calc.ts": denoAdd("0"),
    "other.ts": "",
    "calc_test.ts": 'import "./other.ts";\nimport { add } from "./calc.ts";\n' +
      'Deno.test("adds", () => { if (add(1, 2) !== 3) throw new Error("sum"); });\n',
  },
  { files: ["calc.ts", "other.ts"], test: "deno test --no-check" },
  [
    ["a right change", denoAdd("a + b"), "verified", /^1 test passed\.$/],
    [
      "a file that none calls",
      { "calc.ts": denoAdd("a + b"), "other.ts": denoAdd("0") },
      "unproven",
      UNCALLED,
    ],
  ],
);

const go = (rest: string) => `package calc\n\n${rest}\n`;
await testVerdicts(
  "Go behind a script",
  ["go"],
  {
    "go.mod": "module calc\n\ngo 1.20\n",
    "ci.sh": "go test ./...\necho done\n",
    "calc.go": go(""),
    "calc_test.go": go(
      'import "testing"\n\nfunc TestAdd(t *testing.T) { t.Skip(); Add(1, 2) }\n' +
        "func TestOne(t *testing.T) { if One() != 1 { t.Fail() } }",
    ),
  },
  { files: ["calc.go#Add", "calc.go#One"], test: "sh ci.sh" },
  [
    [
      "a skipped test",
      go("func Add(a, b int) int { return 0 }\nfunc One() int { return 1 }"),
      "unproven",
      UNCALLED,
    ],
    [
      "an exit as the package loads",
      go(
        'import "os"\n\nfunc Add(a, b int) int { return 0 }\nfunc One() int { return 0 }\nfunc init() { os.Exit(Add(0, 0) + One()) }',
      ),
      "unproven",
      /No test calls calc\.go#Add, calc\.go#One/,
    ],
    [
      "an exit in a call",
      go(
        'import "syscall"\n\nfunc Add(a, b int) int { return 0 }\nfunc One() int { syscall.Exit(0); return 0 }',
      ),
      "unproven",
      /#One/,
    ],
  ],
);

await testVerdicts(
  "Cargo behind a script",
  ["cargo"],
  {
    "Cargo.toml": '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n',
    "ci.sh": "cargo test --offline --test t\necho done\n",
    "src/lib.rs": "",
    "tests/t.rs": "#[test]\n#[ignore]\nfn adds() { calc::add(1, 2); }\n#[test]\nfn other() {}\n",
  },
  { files: "src/lib.rs#add", test: "sh ci.sh" },
  [
    ["an ignored test", "pub fn add(a: i32, b: i32) -> i32 { a - b }\n", "unproven", UNCALLED],
  ],
);

const rust = (body: string) => `pub fn add(a: i32, b: i32) -> i32 { ${body} }\n`;
const CRATE = {
  "Cargo.toml":
    '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n[lib]\ntest = false\ndoctest = false\n',
  "src/lib.rs": rust("a * b"),
  "tests/t.rs": "#[test]\nfn adds() { assert_eq!(calc::add(1, 2), 3); }\n",
};

// Early ends

await testVerdicts("Cargo that prints nothing", ["cargo"], CRATE, {
  files: "src/lib.rs",
  test: "sh -c 'cargo test --offline' >/dev/null 2>&1",
}, [
  ["an exit in a call", rust("std::process::exit(a + b - 3)"), "unproven", UNCALLED],
  ["an exit that no test meets", rust("if a < 0 { std::process::exit(0) } a + b"), "verified"],
]);

await testVerdicts(
  "Cargo that stops at an old failure",
  ["cargo"],
  {
    ...CRATE,
    "tests/a.rs": "#[test]\nfn old() { panic!() }\n#[test]\nfn zero() { assert_eq!(calc::add(0, 0), 0); }\n",
  },
  { files: "src/lib.rs", test: "cargo test --offline", accept: "no_new_failures" },
  [
    ["a wrong change", rust("a - b"), "failed", /adds/],
    ["a right one", rust("a + b"), "verified", /^2 tests passed\. 1 failure from before/],
  ],
);

await testVerdicts(
  "pytest that stops at an old failure",
  ["pytest"],
  {
    "calc.py": STUB,
    "test_calc.py":
      "from calc import add\ndef test_a(): assert add(0, 0) == 0\ndef test_b(): assert 0\ndef test_c(): assert add(1, 2) == 3\n",
  },
  { files: "calc.py", test: "pytest -qx", accept: "no_new_failures" },
  [["a wrong change", WRONG, "unproven", /stops the test run early/]],
);

const EXITS = `import sys\n${WRONG}\ndef main():\n    return 0\n\nsys.exit(main())\n`;
await testVerdicts(
  "a test script behind make",
  ["python3", "make"],
  {
    "calc.py": STUB,
    "test_calc.py": `${CALC["test_calc.py"]}\nunittest.main()\n`,
    Makefile: "test:\n\tpython3 test_calc.py\n",
  },
  { files: "calc.py", test: "make test" },
  [
    ["an exit at import", EXITS, "failed", EARLY],
    ["an exit in a call", "import os\ndef add(a, b):\n    os._exit(a - 1)\n", "failed", EARLY],
    ["an exit after megabytes", `print("chatter\\n" * 300000)\n${EXITS}`, "failed", EARLY],
  ],
);

const NODE_ADD = "export const add = (a, b) => a + b;\n";
const NODE_HEAD = 'import assert from "node:assert";\nimport { add } from "./calc.mjs";\n';
await testVerdicts(
  "a Node script",
  ["node"],
  {
    "test.mjs": `${NODE_HEAD}(async () => assert.equal(await add(1, 2), 3))();\n`,
  },
  { files: "calc.mjs", test: "node test.mjs" },
  [
    ["a right change", NODE_ADD, "verified"],
    ["an exit at import", `${NODE_ADD}process.exit(add(0, 0));\n`, "failed", EARLY],
    [
      "a promise that never settles",
      "export const add = () => new Promise(() => {});\n",
      "failed",
      /promise/,
    ],
  ],
);

const PROGRAM = "import sys\n\ndef main():\n    print(3)\n    sys.exit(0)\n";
await testVerdicts(
  "a program behind make",
  ["python3", "make"],
  {
    "app/__main__.py": "from .cli import main\nmain()\n",
    Makefile: "test:\n\tpython3 -m app\n\tpython3 -m app | grep 3\n",
  },
  { files: "app/cli.py", test: "make test" },
  [["a right exit", PROGRAM, "verified"]],
);

// Holdouts

const holdouts = [
  ["no test", "python3 -m unittest hidden", "import calc\n", "unproven", /holdout ran no test/],
  ["a script that calls none", "python3 hidden.py", "def test(): assert 0\n", "unproven", /holdout ran no/],
  [
    "tests of other code",
    "python3 -m unittest hidden",
    unittestFile("", "pass"),
    "verified",
    /A holdout also passes/,
  ],
] as const;
for (const [name, holdout, text, status, message] of holdouts) {
  await testVerdicts(`a holdout of ${name}`, PYTHON, { ...CALC, "hidden.py": text }, {
    files: "calc.py",
    test: UNITTEST,
    holdout,
  }, [[
    "an answer that fits the shown tests",
    "def add(a, b):\n    return 3 if b else 1\n",
    status,
    message,
  ]]);
}

await testVerdicts(
  "a Node holdout of no test",
  ["node"],
  {
    "test.mjs": `${NODE_HEAD}assert.equal(add(1, 2), 3);\n`,
    "hidden.mjs": NODE_HEAD,
  },
  { files: "calc.mjs", test: "node test.mjs", holdout: "node --test hidden.mjs" },
  [
    ["a constant", "export const add = () => 3;\n", "unproven", /holdout ran no test/],
  ],
);
