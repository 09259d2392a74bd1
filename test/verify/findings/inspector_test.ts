import assert from "node:assert/strict";
import { packetWith } from "../../../src/packet/packet.ts";
import { Inspector } from "../../../src/verify/findings/inspector.ts";
import { readFindings } from "../../../src/verify/findings/read.ts";
import { needs } from "../../support/needs.ts";
import { Project } from "../../support/project.ts";
import { jobFor } from "../support.ts";
import { SAMPLES } from "./samples.ts";

async function inspecting(command: string, files, checks = {}) {
  const stack = new AsyncDisposableStack();
  const project = stack.use(await Project.create(files));
  const inspector = stack.use(
    await Inspector.open(await jobFor(project), command, packetWith({}, checks).checks),
  );
  return { inspector, project, [Symbol.asyncDispose]: () => stack.disposeAsync() };
}

const places = (findings) => findings.map(({ path, line }) => `${path}:${line}`).sort();

/** The sample, the programs that it needs, and some code that its fixer writes. */
const TOOLS: [string, string[], string?][] = [
  ["ruff.colour", ["ruff"], "size = 1 if flag else 2"],
  ["flake8", ["flake8"]],
  ["pylint", ["pylint"]],
  ["mypy", ["mypy"]],
  ["pyright", ["pyright"]],
  ["tsc.pretty", ["tsc"]],
  ["eslint.npm", ["eslint"], "const both"],
  ["biome", ["biome"], "a === b"],
  ["deno.lint", []],
  ["deno.check", []],
  ["go.build", ["go"]],
  ["go.vet", ["go"]],
  ["rustc", ["cargo"]],
  ["clippy", ["cargo", "cargo-clippy"], "s.is_empty()"],
  ["gcc.make", ["gcc", "make"]],
  ["javac", ["javac"]],
  ["shellcheck", ["shellcheck"], 'cd "$1" || exit'],
];
for (const [name, programs, fixed] of TOOLS) {
  const [command, files] = SAMPLES[name]!;
  Deno.test(
    `finds the places that \`${command}\` reports${fixed ? ", and runs its fixer" : ""}`,
    await needs(...programs),
    async () => {
      await using s = await inspecting(command, files);
      const before = await s.project.snapshot();
      const { findings } = await s.inspector.first();
      const kept = Deno.readTextFileSync(new URL(`outputs/${name}.txt`, import.meta.url));
      const errors = readFindings(kept, "/repo").filter(({ isWarning }) => !isWarning);
      assert.deepEqual(
        places(findings),
        places(errors).map((place) => name === "gcc.make" ? `lib/${place}` : place),
      );
      if (!fixed) return;
      const { tool, path } = findings[0]!;
      const request = { tools: [tool], paths: [path], unsafe: ["ruff", "biome"].includes(tool) };
      const { texts } = (await s.inspector.fix([], request))!;
      assert.ok(texts.get(path)!.includes(fixed), texts.get(path));
      assert.deepEqual(await s.project.snapshot(), before);
    },
  );
}

const sh = await needs("sh");

Deno.test("spells a path from the root, wherever the tool ran", sh, async () => {
  const files = { "a.txt": "", "web/a.txt": "", "deep/er/b.txt": "" };
  const cases = [
    ["echo a.txt:1: x", ".", "a.txt:1"],
    ["echo a.txt:1: x", "web", "web/a.txt:1"],
    ["cd web && echo ./a.txt:1: x", ".", "web/a.txt:1"],
    ["echo ../a.txt:1: x", "web", "a.txt:1"],
    ['echo "$(dirname "$PWD")/a.txt:1: x"', "web", "a.txt:1"],
    ["echo b.txt:1: x; echo Started:12: x", ".", "deep/er/b.txt:1"],
    ["echo /usr/include/x.h:1: x", ".", "/usr/include/x.h:1"],
  ];
  for (const [command, cwd, want] of cases) {
    await using s = await inspecting(`${command}; exit 1`, files, { cwd });
    assert.deepEqual(places((await s.inspector.first()).findings), [want], command);
  }
});

Deno.test("warnings are work beside errors only where a flag makes them fail", sh, async () => {
  const files = {
    "src/a.js": "",
    eslint: Deno.readTextFileSync(new URL("outputs/eslint.txt", import.meta.url)),
  };
  for (const [flag, count] of [["", 2], ["--max-warnings 0", 3]]) {
    await using s = await inspecting(`sed s,/repo/,, eslint; false ${flag}`, files);
    assert.equal((await s.inspector.first()).findings.length, count);
  }
});

Deno.test("refuses a command that gives nothing to work on", sh, async () => {
  const cases: [string, RegExp, object?][] = [
    ["no-such-linter src", /cannot start: .*no-such-linter/],
    ["echo bad day; exit 3", /names no place.*exit 3.*bad day/s],
    ["sleep 30", /stopped after 0.2s/, { timeoutSeconds: 0.2 }],
    ["seq 10001 | sed 's/.*/a.txt:&: x/'; exit 1", /more than 10,000 findings/],
  ];
  for (const [command, message, checks] of cases) {
    await using s = await inspecting(command, { "a.txt": "" }, checks);
    await assert.rejects(s.inspector.first(), { status: "invalid", message });
  }
});

Deno.test("finds the fixer behind a variable in a Makefile", await needs("ruff", "make"), async () => {
  await using s = await inspecting("make lint", {
    Makefile: "LINT = ruff\nlint:\n\t$(LINT) check --select F401 a.py\n",
    "a.py": "import os\n\nprint(1)\n",
  });
  await s.inspector.first();
  const fixed = await s.inspector.fix([], { tools: ["ruff"], paths: ["a.py"], unsafe: false });
  assert.equal(fixed?.texts.get("a.py"), "\nprint(1)\n");
});

const SELF_FIXING = { "ruff.toml": "fix = true\n", "a.py": "import os\n\nprint(missing)\n" };

Deno.test("refuses a command that rewrites what it checks", await needs("ruff"), async () => {
  for (const rules of ["F401", "F401,F821"]) {
    await using s = await inspecting(`ruff check --select ${rules} a.py`, SELF_FIXING);
    await assert.rejects(s.inspector.first(), { status: "invalid", message: /itself changes a\.py/ });
  }
});

Deno.test("runs the fixer of a command that has --no-fix", await needs("ruff"), async () => {
  await using s = await inspecting("ruff check --no-fix --select F401 a.py", SELF_FIXING);
  await s.inspector.first();
  const fixed = await s.inspector.fix([], { tools: ["ruff"], paths: ["a.py"], unsafe: false });
  assert.equal(fixed?.texts.get("a.py"), "\nprint(missing)\n");
});
