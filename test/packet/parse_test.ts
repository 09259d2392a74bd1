import assert from "node:assert/strict";
import * as fc from "fast-check";
import { LexError } from "../../src/core/errors.ts";
import { packetFor } from "../../src/packet/each.ts";
import { parsePacket } from "../../src/packet/parse.ts";
import { parseTarget, targetText } from "../../src/packet/target.ts";
import { packetText } from "../../src/packet/template.ts";

const LONG = await Deno.readTextFile(new URL("./long_packet.md", import.meta.url));
const parse = (text: string) => parsePacket(text, "p.md");
const short = (keys: string) => parse(`---\n${keys}\n---\nDo it.\n`);

Deno.test("the short form has every key", () => {
  const packet = short(
    "files: [src/time.py#parse, b.py:10-40]\ntest:\n  - a\n  - b\nread: c.py\nholdout: h\nformat: f\ntest_after: t\ncwd: sub\ntest_timeout: 1.5\nmodel: m:1b\nattempts: 2",
  );
  assert.deepEqual(packet.files, [{ path: "src/time.py", symbol: "parse" }, {
    path: "b.py",
    lines: [10, 40],
  }]);
  assert.deepEqual(packet.checks, {
    test: ["a", "b"],
    holdout: ["h"],
    format: ["f"],
    cwd: "sub",
    timeoutSeconds: 1.5,
    isTimeoutSet: true,
  });
  assert.deepEqual([packet.goal, packet.read, packet.testAfter, packet.model, packet.attempts], [
    "Do it.",
    [{ path: "c.py" }],
    ["t"],
    "m:1b",
    2,
  ]);
});

const commands = [
  ["true", ["true"]],
  ["pytest -q  # the quick ones", ["pytest -q"]],
  ['grep -q "a # b" x', ['grep -q "a # b" x']],
  [`python3 -c "assert f() == {'a': 1}"`, [`python3 -c "assert f() == {'a': 1}"`]],
  ["! grep -q TODO a.py", ["! grep -q TODO a.py"]],
  ["[ -f a.py ]", ["[ -f a.py ]"]],
  ['"./my tests/run" -q', ['"./my tests/run" -q']],
  ['"pytest -k \\"a\\""', ['pytest -k "a"']],
  ["'pytest' # note", ["pytest"]],
  ["[pytest, 'mypy .']", ["pytest", "mypy ."]],
  ["|\n  cd a\n  - b: c", ["cd a\n- b: c"]],
  ["\n- echo a: b\n- ! false", ["echo a: b", "! false"]],
  ["\n\t- pytest", ["pytest"]],
  ["pytest\n  -q", ["pytest -q"]],
];
for (const [written, want] of commands) {
  Deno.test(`a command is read as a shell user means it: ${JSON.stringify(written)}`, () => {
    assert.deepEqual(short(`files: a.py\ntest: ${written}`).checks.test, want);
  });
}

const faults = [
  ["an unknown key", "---\nfiles: a.py\ntests: x\n---\ngo", /^p\.md:3: unknown key "tests"/, /"test"/],
  ["a key given twice", "\n---\nfiles: a.py\nfiles: b.py\n---\ngo", /^p\.md:4: /, /./],
  ["open front matter", "---\nfiles: a.py\ngo", /^p\.md:1: .*never closed/, /---/],
  ["no files", "---\ntest: x\n---\ngo", /no files/, /files/],
  ["no goal", "---\nfiles: a.py\n---\n \n", /no goal/, /Say/],
  ["a bad number", "---\nfiles: a.py\nattempts: 0\n---\ngo", /^p\.md:3: attempts cannot be "0"/, /1 to 20/],
  ["a list without brackets", "---\nfiles: a.py, b.py\n---\ngo", /^p\.md:2: files/, /\[a\.py, b\.py\]/],
  ["a backward range", "---\nfiles: a.py:9-3\n---\ngo", /^p\.md:2: files: "a\.py:9-3"/, /path:10-40/],
  ["a mapping for a list", "---\nfiles:\n  a: b\n---\ngo", /^p\.md:2: files cannot be/, /list/],
  ["prose", "Please fix it.", /not a packet/, /packet new/],
  ["nothing", "\n", /empty/, /packet new/],
  [
    "a misspelt files section",
    LONG.replace("Files you may", "Files you can"),
    /^p\.md:8: unknown section/,
    /Files you may change/,
  ],
  [
    "a misspelt tests section",
    LONG.replace("Tests that must", "Tests that should"),
    /test command stands under/,
    /Tests that must pass/,
  ],
  ["tests without a command", LONG.replace(/^Command.*$/m, ""), /no command/, /Command:/],
  [
    "an open fence",
    LONG.replace(/```\n\n## Do NOT/, "## Do NOT"),
    /^p\.md:\d+: this fence is never closed/,
    /```/,
  ],
];
for (const [name, text, message, fix] of faults) {
  Deno.test(`a packet with ${name} is refused, with cause and fix`, () => {
    assert.throws(() => parse(text), { status: "invalid", message, fix });
  });
}

Deno.test("the long form is read whole", () => {
  const packet = parse(LONG);
  assert.match(packet.goal, /^Add clamp\n`clamp\(value, low, high\)` returns/);
  assert.deepEqual(packet.files, [{ path: "numeric.py", note: "add `clamp`" }]);
  assert.deepEqual(packet.checks.test, ["python3 -m unittest test_numeric.py"]);
  assert.deepEqual(packet.pastedCode, [{
    path: "numeric.py",
    text: "def double(value: float) -> float:\n    return value * 2\n",
  }]);
  assert.match(packet.pastedTests[0].text, /^import unittest\n/);
  assert.match(packet.notes, /^Conventions:\n- Language[^]*Do NOT:\n- Change `double`/);
});

const sameAsLong = {
  "capital headings": LONG.replace(/^## .*/gm, (line) => line.toUpperCase()),
  "bold headings with colons": LONG.replace(/^## (.*?)( \(.*)?$/gm, "## **$1**:"),
  "a star, backticks and a colon": LONG.replace("- numeric.py — ", "* `numeric.py`: "),
  "a number and a hyphen": LONG.replace("- numeric.py — ", "1. numeric.py - "),
  "a plain colon": LONG.replace("- numeric.py — ", "+ numeric.py: "),
  "no bullet": LONG.replace("- numeric.py — ", "numeric.py — "),
  "paths in backticks": LONG.replace(/^### (.*)/gm, "### `$1` (excerpt)"),
  "a bold, bare command": LONG.replace(/^Command: `(.*)`/m, "**Command:** $1"),
  "a fenced command": LONG.replace(/^Command: `(.*)`/m, "Command:\n```sh\n$1\n```"),
};
for (const [name, text] of Object.entries(sameAsLong)) {
  Deno.test(`the long form means the same with ${name}`, () => assert.deepEqual(parse(text), parse(LONG)));
}

Deno.test("the long form says what may be removed or rewritten", () => {
  const more = "\n## Code you may remove\n- `numeric.py#double`\n## Files you may rewrite\n- numeric.py\n";
  assert.deepEqual(parse(LONG + more), {
    ...parse(LONG),
    remove: [{ path: "numeric.py", symbol: "double" }],
    rewrite: ["numeric.py"],
  });
});

Deno.test("a heading inside pasted code is code", () => {
  assert.match(parse(LONG.replace("def double", "## Goal\ndef double")).pastedCode[0].text, /^## Goal\n/);
});

for (
  const [text, want] of [
    ["C#/Main.cs#Main.Run", { path: "C#/Main.cs", symbol: "Main.Run" }],
    ["a.js#A.#b", { path: "a.js", symbol: "A.#b" }],
    ["a.py::f()", { path: "a.py", symbol: "f" }],
    ["C:\\r\\a.py:7", { path: "C:\\r\\a.py", lines: [7, 7] }],
    ["a.py#L3-L5", { path: "a.py", lines: [3, 5] }],
  ]
) Deno.test(`parseTarget() reads ${text}`, () => assert.deepEqual(parseTarget(text), want));

Deno.test("each fills {file} everywhere, as one word in a command", () => {
  const packet = parse(
    `---\neach: **/*.py\nread: [t/{stem}.py]\ntest:\n - a {file}\n - b "x {file}" '{file}'\n---\nType {file}.`,
  );
  const one = packetFor(packet, "s/it's $1.py", "linux");
  const word = `'s/it'\\''s $1.py'`;
  assert.equal(packet.each, "**/*.py");
  assert.deepEqual([one.goal, one.files[0].path, one.read[0].path], [
    "Type s/it's $1.py.",
    "s/it's $1.py",
    "t/it's $1.py",
  ]);
  assert.deepEqual(one.checks.test, [`a ${word}`, `b "x "${word}"" ''${word}''`]);
});

Deno.test("in a command, {file} starts at cwd and is never a flag", () => {
  const packet = short("each: web/*\nfiles: {file}#main\ncwd: web\ntest: t {file}");
  assert.deepEqual(packetFor(packet, "web/-x.js", "linux").checks.test, ["t ./-x.js"]);
});

Deno.test("property: a packet that lex writes reads back the same", async () => {
  const name = fc.stringMatching(/^[a-zé][a-z é,&'[\]-]{0,8}\.py(#[a-z]{1,4}|:[1-4]-[5-9])?$/);
  const command = fc.string({ unit: fc.constantFrom(..."ab '\"#:[]{}*!|>-\\\n") }).map((text) => text.trim())
    .filter(Boolean);
  await fc.assert(
    fc.property(fc.array(name, { minLength: 1 }), fc.array(command), (files, test) => {
      const packet = parse(packetText({ files, test }, "Go."));
      assert.deepEqual([packet.files.map(targetText), packet.checks.test], [files, test]);
    }),
    { seed: 1, numRuns: 500 },
  );
});

Deno.test("property: a damaged packet is read or refused, and never crashes the parser", async () => {
  const samples = fc.constantFrom(LONG, "---\nfiles: [a.py#f]\ntest:\n  - x\nread: b.py:1-2\n---\nGo.\n");
  const junk = fc.string({ unit: fc.constantFrom(..."\n-#`:*[]{&!\"' \t") });
  await fc.assert(
    fc.property(samples, fc.nat(), fc.nat(20), junk, (text, at, length, inserted) => {
      const start = at % text.length;
      try {
        return parse(text.slice(0, start) + inserted + text.slice(start + length)).files.length > 0;
      } catch (error) {
        return error instanceof LexError && error.message.startsWith("p.md");
      }
    }),
    { seed: 1, numRuns: 2000 },
  );
});
