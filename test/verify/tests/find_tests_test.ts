import assert from "node:assert/strict";
import type { Checks } from "../../../src/packet/packet.ts";
import { findTests, testFilesOf } from "../../../src/verify/tests/find_tests.ts";
import { fixturesOf } from "../../../src/verify/fixtures.ts";
import { joinLog } from "../../../src/verify/holdout_log.ts";
import { PathGuard } from "../../../src/workspace/guard.ts";
import { Snapshot } from "../../../src/workspace/snapshot.ts";
import { type Files, Project } from "../../support/project.ts";
import { captured, packetOf } from "../support.ts";

const PYTHON = {
  "src/calc.py": "",
  "pyproject.toml": "",
  "tests/conftest.py": "",
  "tests/test_calc.py": "from calc import add",
  "tests/test_plain.py": "import other",
  "tests/test_shop.py": "import shop",
  "tests/test_edges.py": "from calc import add\n@pytest.mark.secret",
};
const GO = {
  "go.mod": "",
  "calc/calc.go": "",
  "calc/calc_test.go": "func TestAdd() { Add() }",
  "calc/more_test.go": "func TestEdges() { Add() }",
  "shop/shop_test.go": "func TestShop() {}",
};
const NODE = {
  "web/package.json": JSON.stringify({
    scripts: { test: "vitest run", extra: "npm run inner", inner: "vitest run edges" },
  }),
  "web/src/calc.ts": "",
  "web/src/calc.test.ts": "",
  "web/src/edges.test.ts": "add()",
  "web/src/shop.test.ts": "",
  "api/calc.test.ts": "",
};

const cases: [
  name: string,
  files: Files,
  target: string,
  checks: Partial<Checks>,
  shown: string[],
  holdout?: string[],
  log?: string,
][] = [
  ["takes a named file", PYTHON, "src/calc.py", { test: ["pytest -q 'tests/test_shop.py::test_a'"] }, [
    "tests/test_shop.py",
  ]],
  ["takes a dotted module", PYTHON, "src/calc.py", { test: ["python -m unittest tests.test_shop.Case"] }, [
    "tests/test_shop.py",
  ]],
  [
    "takes a script of any name",
    { ...PYTHON, "check.py": "" },
    "src/calc.py",
    { test: ["python3 check.py"] },
    ["check.py"],
  ],
  ["takes neighbours", PYTHON, "src/calc.py#add", { test: ["pytest"] }, [
    "tests/test_calc.py",
    "tests/test_edges.py",
  ]],
  [
    "puts failures first",
    PYTHON,
    "src/calc.py",
    { test: ["pytest"] },
    ["tests/test_plain.py", "tests/test_calc.py"],
    [],
    captured("pytest.fail"),
  ],
  [
    "reads no failure from the holdout's log",
    PYTHON,
    "src/calc.py",
    { test: ["pytest"] },
    ["tests/test_calc.py"],
    [],
    joinLog("", captured("pytest.fail")),
  ],
  [
    "finds Go's bare file names",
    GO,
    "shop/shop.go",
    { test: ["go test ./..."] },
    ["calc/calc_test.go", "shop/shop_test.go"],
    [],
    captured("go.fail"),
  ],
  [
    "follows a make rule of any name",
    { ...PYTHON, Makefile: "run:\n\tpytest tests/test_shop.py\n" },
    "src/calc.py",
    { test: ["make run"] },
    ["tests/test_shop.py"],
  ],
  ["takes `test` for a folder after a runner of paths", { "test/a.js": "", "other/b.test.js": "" }, "c.js", {
    test: ["tape test"],
  }, ["test/a.js"]],
  ["keeps to cwd", NODE, "web/src/calc.ts", { test: ["npm test"], cwd: "web" }, ["web/src/calc.test.ts"]],
  ["follows cd", NODE, "web/src/calc.ts", { test: ["cd web && npx vitest run src/shop.test.ts"] }, [
    "web/src/shop.test.ts",
  ]],
  [
    "hides a named holdout from a catch-all",
    PYTHON,
    "src/calc.py#add",
    { test: ["pytest"], holdout: ["pytest tests/test_edges.py"] },
    ["tests/test_calc.py"],
    ["tests/test_edges.py"],
    "FAILED tests/test_edges.py",
  ],
  [
    "hides a holdout picked by mark",
    PYTHON,
    "src/calc.py#add",
    { test: ["pytest -m 'not secret'"], holdout: ["python -m pytest -m secret"] },
    ["tests/test_calc.py"],
    ["tests/test_edges.py"],
  ],
  [
    "hides a holdout picked by test name",
    GO,
    "calc/calc.go#Add",
    { test: ["go test ./..."], holdout: ["go test ./... -run=TestEdges"] },
    ["calc/calc_test.go"],
    ["calc/more_test.go"],
  ],
  [
    "hides a holdout behind scripts",
    NODE,
    "web/src/calc.ts#add",
    { test: ["npm test"], holdout: ["npm run extra"], cwd: "web" },
    ["web/src/calc.test.ts"],
    ["web/src/edges.test.ts"],
  ],
  [
    "hides a holdout behind make",
    { ...PYTHON, Makefile: "more:\n\t@pytest tests/test_e*.py\n" },
    "src/calc.py#add",
    { test: ["pytest"], holdout: ["make more"] },
    ["tests/test_calc.py"],
    ["tests/test_edges.py"],
  ],
  [
    "hides a holdout behind a shell script",
    { ...PYTHON, "more.sh": "#!/bin/sh\npytest tests/test_edges.py\n" },
    "src/calc.py#add",
    { test: ["pytest"], holdout: ["sh more.sh"] },
    ["tests/test_calc.py"],
    ["more.sh", "tests/test_edges.py"],
  ],
  [
    "hides a holdout folder of any name",
    { ...PYTHON, "extra/cases.py": "add", "extra/want.json": "" },
    "src/calc.py",
    { test: ["pytest"], holdout: ["python -m unittest discover -s extra"] },
    ["tests/test_calc.py"],
    ["extra/cases.py", "extra/want.json"],
  ],
  [
    "hides a file that both name",
    PYTHON,
    "src/calc.py",
    { test: ["pytest tests/test_calc.py::a"], holdout: ["pytest tests/test_calc.py::b"] },
    [],
    ["tests/test_calc.py"],
  ],
  [
    "hides the rest of a whole-suite holdout",
    GO,
    "calc/calc.go",
    { test: ["go test ./calc"], holdout: ["go test ./..."] },
    ["calc/calc_test.go"],
    ["shop/shop_test.go"],
  ],
  ["hides nothing for a type check", PYTHON, "src/calc.py", {
    test: ["pytest"],
    holdout: ["mypy tests/test_calc.py"],
  }, ["tests/test_calc.py"]],
  ["never takes an ignored or outside file", { ...PYTHON, ".agentignore": "test_calc.py" }, "src/calc.py", {
    test: ["pytest tests/test_calc.py ../x.py tests/test_shop.py"],
  }, ["tests/test_shop.py"]],
];
for (const [name, files, target, checks, shown, holdout = [], log = ""] of cases) {
  Deno.test(`findTests() ${name}`, async () => {
    await using project = await Project.create(files);
    const packet = packetOf([target], checks);
    const found = await findTests(await PathGuard.open(project.root), packet.checks, packet.files, log);
    assert.deepEqual({ shown: found.shown, holdout: found.holdout.toSorted() }, { shown, holdout });
    for (const path of [...shown, ...holdout]) assert.ok(found.watched.includes(path), path);
  });
}

Deno.test("findTests() watches what the commands run and their configuration, and finds pasted tests", async () => {
  await using project = await Project.create(PYTHON);
  const guard = await PathGuard.open(project.root);
  const packet = packetOf(["src/calc.py"], { test: ["pytest tests/test_new.py tests/test_calc.py"] });
  packet.pastedTests = [{ path: "tests/test_new.py", text: "new" }, {
    path: "tests/test_calc.py",
    text: "stale",
  }];
  const fixtures = await fixturesOf(guard, packet);
  assert.deepEqual(fixtures, [{
    path: "tests/test_new.py",
    before: null,
    after: new TextEncoder().encode("new"),
  }]);
  const { watched } = await findTests(guard, packet.checks, packet.files, "", fixtures);
  assert.deepEqual(watched.toSorted(), [
    "pyproject.toml",
    "tests/conftest.py",
    "tests/test_calc.py",
    "tests/test_new.py",
  ]);
});

Deno.test("testFilesOf() knows a holdout that info/exclude keeps out of git", async () => {
  await using project = await Project.create({
    ".git/HEAD": "",
    ".git/objects/info/packs": "",
    ".git/info/exclude": "private/\n",
    "private/test_more.py": "def test_more():\n    assert 1\n",
  });
  const files = new Snapshot(await PathGuard.open(project.root), []);
  const checks = { test: [], holdout: ["pytest private"], format: [], cwd: ".", timeoutSeconds: 1 };
  assert.deepEqual((await testFilesOf(files, checks, [])).holdout, ["private/test_more.py"]);
});
