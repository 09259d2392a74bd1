import assert from "node:assert/strict";
import { estimateTokens } from "../../src/core/text.ts";
import { conventionsFor } from "../../src/context/conventions.ts";
import { viewFile } from "../../src/context/view_target.ts";
import { viewContext } from "../../src/context/view_read.ts";
import { viewTests } from "../../src/context/view_tests.ts";
import { sourceFile, syntax } from "../edit/support.ts";

const many = (count: number, make: (n: number) => string) =>
  Array.from({ length: count }, (_, n) => make(n)).join("");
const BIG = "import math\n\nRATE = 3\n" + many(400, (n) => `\n\ndef step_${n}(x):\n    return x + ${n}\n`)
  .replace("x + 200", "step_7(x) * RATE");
const view = (target: string, text: string | null, goal = "Fix it.") =>
  viewFile(syntax, sourceFile(target, text), { goal, maxTokens: 4000 });

const forms: [
  name: string,
  target: string,
  text: string | null,
  goal: string,
  form: string,
  editable: RegExp,
][] = [
  ["a missing file", "m.py#f", null, "", "new", /^$/],
  ["a missing symbol", "m.py#f", BIG, "", "definitions", /^$/],
  ["a small file", "m.py", "x = 1\n", "", "whole", /^x = 1\n$/],
  [
    "a large file whose goal names a function",
    "m.py",
    BIG,
    "Double step_9.",
    "definitions",
    /^def step_9\(x\):\n.*$/,
  ],
  [
    "a rename in a large file",
    "m.py",
    BIG,
    "Rename step_7 to hop.",
    "definitions",
    /def step_7[^]*def step_200/,
  ],
  ["a large text", "m.txt", BIG, "Change step_300.", "replace", /^\[\.\.\.\][^]{0,200}step_300/],
  ["a line range", "m.py:3-3", BIG, "", "lines", /^RATE = 3$/],
  [
    "a file with tests in it",
    "m.rs",
    "fn a() {}\n\n#[cfg(test)]\nmod tests {}\n",
    "",
    "whole",
    /^fn a\(\) \{\}\n$/,
  ],
];
for (const [name, target, text, goal, form, editable] of forms) {
  Deno.test(`viewFile() shows ${name} as "${form}"`, async () => {
    const shown = await view(target, text, goal);
    assert.equal(shown.form, form);
    assert.match(shown.editable, editable);
  });
}

Deno.test("viewFile() refuses a name with two owners, and lines past the end", async () => {
  await assert.rejects(view("m.js#f", "class A { f() {} }\nclass B { f() {} }\n"), {
    fix: "Name one of: A.f, B.f.",
  });
  await assert.rejects(view("m.js:5-6", "a();\n"), /has 1 line, so line 5 is past its end/);
});

Deno.test("viewContext() shows a named symbol alone, and outlines a large file within its budget", async () => {
  const show = (target: string) =>
    viewContext(syntax, sourceFile(target, BIG), { names: ["step_399"], maxTokens: 100 });
  assert.equal(await show("m.py#step_3"), "def step_3(x):\n    return x + 3");
  const outline = await show("m.py");
  assert.match(outline, /def step_0\(x\): \.\.\.[^]*return x \+ 399/);
  assert.ok(estimateTokens(outline) <= 110);
  await assert.rejects(show("m.py#nothing"), /no definition "nothing"/);
});

const suites: [path: string, text: string, shown: RegExp][] = [
  [
    "test_m.py",
    "import unittest\nimport m\n\nONE = 1\nTWO = 2\n\nclass T(unittest.TestCase):\n    def setUp(self):\n        m.reset()\n\n" +
    many(40, (n) => `    def test_${n}(self):\n        self.assertEqual(m.step_${n}(), ONE)\n\n`),
    /^import unittest\nimport m\n\nONE = 1\n\nclass T.*\n {4}def setUp[^]*test_7.*\n.*step_7.*$/,
  ],
  [
    "m.test.ts",
    `import * as m from "./m";\n\ndescribe("m", () => {\n  beforeEach(m.reset);\n${
      many(40, (n) => `  it("case ${n}", () => {\n    expect(m.step_${n}());\n  });\n`)
    }});\n`,
    /^import.*\n\ndescribe.*\n {2}beforeEach.*\n\n {2}it\("case 7"[^}]*\}\);\n\}\);$/,
  ],
  [
    "m.rs",
    `fn step_7() {}\n\n#[cfg(test)]\nmod tests {\n    use super::*;\n${
      many(40, (n) => `    #[test]\n    fn t${n}() {\n        step_${n}();\n    }\n`)
    }}\n`,
    /^mod tests \{\n {4}use super::\*;\n\n {4}#\[test\]\n {4}fn t7[^}]*\}\n\}$/,
  ],
];
for (const [path, text, shown] of suites) {
  Deno.test(`viewTests() keeps the tests of ${path} that touch the target, with their fixtures`, async () => {
    const tests = await viewTests(syntax, { path, text }, {
      names: ["step_7"],
      failing: "",
      maxTokens: 1000,
    });
    assert.match(tests, shown);
    assert.doesNotMatch(tests, /step_8/);
  });
}

const versions: [path: string, manifest: string, content: string, want: RegExp][] = [
  ["a/b/m.py", "a/pyproject.toml", 'requires-python = ">=3.9,<4"', /Python 3\.9: no match statement/],
  ["m.py", ".python-version", "3.13.1", /Python 3\.13\.\n/],
  ["m.js", "package.json", '{"engines": {"node": ">=18.2"}}', /Node 18: no toSorted/],
  ["m.tsx", "tsconfig.json", '{\n  "target": "ES2020"\n}', /ES2020: no replaceAll/],
  ["m.ts", "tsconfig.json", '{"compilerOptions": {"target": "ESNext"}}', /ESNext\.\n/],
  ["m.go", "go.mod", "module m\n\ngo 1.20\n", /Go 1\.20: no slices/],
  [
    "src/m.rs",
    "Cargo.toml",
    'edition = "2021"\nrust-version = "1.60"',
    /edition is 2021.*Rust 1\.60: no let-else/,
  ],
  ["M.java", "pom.xml", "<maven.compiler.source>1.8</maven.compiler.source>", /Java 8: no List\.of/],
  ["M.java", "build.gradle", "sourceCompatibility = JavaVersion.VERSION_17", /Java 17: no patterns/],
  ["m.c", "CMakeLists.txt", "set(CMAKE_C_STANDARD 99)", /C99: no _Generic/],
  ["m.cpp", "CMakeLists.txt", "set(CMAKE_CXX_STANDARD 17)", /C\+\+17: no ranges/],
  ["App/M.cs", "App/App.csproj", "<TargetFramework>net6.0</TargetFramework>", /framework is net6\.0/],
  ["m.rb", ".ruby-version", "2.7.8", /Ruby 2\.7: no endless/],
  ["m.php", "composer.json", '{"require": {"php": "^7.4"}}', /PHP 7\.4: no match/],
  ["m.kt", "build.gradle.kts", 'kotlin("jvm") version "1.8.22"', /Kotlin 1\.8/],
  ["m.swift", "Package.swift", "// swift-tools-version:5.5", /Swift 5\.5: no if let shorthand/],
  ["m.ps1", "m.ps1", "#Requires -Version 5.1", /PowerShell 5\.1: no \?\?/],
  ["m.sh", "", "", /^Quote every expansion/],
  ["m.txt", "", "", /^$/],
];
for (const [path, manifest, content, want] of versions) {
  Deno.test(`conventionsFor() ${path} follows ${manifest || "no manifest"}`, async () => {
    const conventions = await conventionsFor(
      path,
      (name) => Promise.resolve(name === manifest ? content : null),
    );
    assert.match(conventions, want);
    assert.ok(conventions.split("\n").length <= 4);
  });
}

Deno.test("viewTests() shows only the imported names that the shown tests use", async () => {
  const text = "from m import (a, b as c,\n    d)\nfrom n import e\nfrom o import *\n\n" +
    many(40, (n) => `def test_${n}():\n    assert ${n === 7 ? "a(c)" : "d(e)"}\n\n`);
  const shown = await viewTests(syntax, { path: "test_m.py", text }, {
    names: ["a"],
    failing: "test_7 test_8",
    maxTokens: 600,
  });
  assert.equal(shown, "from m import a, b as c\nfrom o import *\n\ndef test_7():\n    assert a(c)");
});

Deno.test("viewTests() leaves out the tests that pass, once it knows of all that fail", async () => {
  const text = many(40, (n) => `def test_${n}():\n    assert ${n < 2 ? "a" : "b"}(${n})\n\n`);
  const shown = async (othersPass) =>
    (await viewTests(syntax, { path: "test_m.py", text }, {
      names: ["a"],
      failing: "FAILED test_1",
      othersPass,
      maxTokens: 600,
    })).match(/test_\d+/g);
  assert.deepEqual([await shown(true), await shown(false)], [["test_1"], ["test_0", "test_1"]]);
});

Deno.test("viewTests() shows of a long test the paragraph where it fails", async () => {
  const text = `import m\n\ndef test_all():\n${
    many(100, (n) => `    x = m.parse(${n})\n    assert x == [\n        ${n}]\n\n`)
  }def test_short():\n    assert m.parse(0)\n`;
  for (
    const failing of [
      "FAILED test_all\nt/test_m.py:205: AssertionError",
      'File "t/test_m.py", line 205, in test_all',
    ]
  ) {
    assert.equal(
      await viewTests(syntax, { path: "t/test_m.py", text }, { names: ["parse"], failing, maxTokens: 300 }),
      "def test_all():\n[...]\n    x = m.parse(50)\n    assert x == [\n        50]\n[...]",
    );
  }
});

Deno.test("a file is shown whole when the task reaches all of it, or removes from it", async () => {
  const text = many(60, (n) => `def step_${n}(x):\n    return x + ${n}\n\n\n`);
  const formFor = async (goal: string, keys = {}) =>
    (await viewFile(syntax, sourceFile("m.py", text), { goal, ...keys, maxTokens: 4000 })).form;
  assert.equal(await formFor("Fix step_7."), "definitions");
  assert.equal(await formFor("Make every function like step_7."), "whole");
  assert.equal(await formFor("Entferne step_7.", { remove: [{ path: "m.py", symbol: "step_7" }] }), "whole");
  assert.equal(await formFor("Fix step_7.", { rewrite: ["m.py"] }), "whole");
});

Deno.test("a new function for a large file is asked for as a definition", async () => {
  assert.equal((await view("m.py", BIG, "Add a function that doubles.")).form, "definitions");
  assert.equal((await view("m.py", BIG, "Tidy up.")).form, "replace");
});
