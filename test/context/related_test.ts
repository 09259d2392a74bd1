import assert from "node:assert/strict";
import gather from "../../src/context/gather.worker.ts";
import { openCodeIndex } from "../../src/context/related/code_index.ts";
import { realNames } from "../../src/context/related/real_names.ts";
import { referencesInCode } from "../../src/context/related/references.ts";
import { definitionsUsed } from "../../src/context/related/uses.ts";
import { readGrammar } from "../../src/core/runtime.ts";
import { estimateTokens } from "../../src/core/text.ts";
import { parsePacket } from "../../src/packet/parse.ts";
import { syntax } from "../edit/support.ts";
import { Project } from "../support/project.ts";
import { packetOf } from "../support/samples.ts";

const indexOf = ({ root }: Project, closed = []) =>
  openCodeIndex(syntax, { root, fixtures: [], granted: [], closed });

/** The first file is the one whose uses are followed. */
const cases: [name: string, files: Record<string, string>, want: string[]][] = [
  ["Python, through a package's re-export and a module's name", {
    "src/shop/cart.py":
      "from shop import Money as M, tax\n\ndef total(m: M):\n    return tax.rate() * m.cents  # idle",
    "src/shop/__init__.py": "from .money import *\n",
    "src/shop/money.py": "class Money:\n    def __init__(self):\n        self.cents = 0\n\ndef idle(): ...\n",
    "src/shop/tax.py": "def rate(): ...\ndef idle(): ...\n",
  }, ["src/shop/money.py#Money", "src/shop/tax.py#rate", "src/shop/money.py#Money.__init__"]],
  ["Python, with imports that run in a circle", {
    "a.py": "from b import gone\nx = gone",
    "b.py": "from c import *\n",
    "c.py": "from b import *\n",
  }, []],
  ["TypeScript, through an index and a base class", {
    "src/a.ts":
      'import { Bag as B } from "./lib/index.js";\nimport * as u from "@/util";\nnew B().size(u.one);',
    "src/lib/index.ts": 'export * from "./bag";\n',
    "src/lib/bag.ts": "class Base { size() {} }\nexport class Bag extends Base { other() {} }\n",
    "src/util.ts": "export const one = 1;\nexport const two = 2;\n",
  }, ["src/lib/bag.ts#Bag", "src/util.ts#one", "src/lib/bag.ts#Base.size"]],
  ["CommonJS", {
    "a.js": "const u = require('./u');\nu.f();",
    "u.js": "function f() {}\nfunction g() {}\nmodule.exports = { f, g };\n",
  }, ["u.js#f"]],
  ["Go, in its package's other files and in another package", {
    "a/a.go": 'package a\nimport "example.com/m/b"\nvar _ = func(s Set) { s.Add(b.One) }',
    "a/set.go": "package a\ntype Set struct{}\n",
    "a/add.go": "package a\nfunc (s Set) Add(n int) {}\nfunc (s Set) Drop() {}\n",
    "b/b.go": "package b\nconst One = 1\n",
    "go.mod": "module example.com/m\n",
  }, ["a/set.go#Set", "b/b.go#One", "a/add.go#Set.Add"]],
  ["Rust, through a module's re-export", {
    "src/a.rs": "use crate::geo::Point;\nconst _: () = { Point::origin(); };",
    "src/geo/mod.rs": "mod point;\npub use point::Point;\n",
    "src/geo/point.rs": "pub struct Point;\nimpl Point { pub fn origin() {} }\n",
  }, ["src/geo/point.rs#Point", "src/geo/point.rs#Point.origin"]],
  ["Java", {
    "src/p/A.java": "package p;\nimport q.B;\nclass A { int x = B.one(); }",
    "src/q/B.java": "package q;\npublic class B { static int one() { return 1; } }\n",
  }, ["src/q/B.java#B", "src/q/B.java#B.one"]],
  ["C", { "src/a.c": '#include "b.h"\nint x = twice(1);', "include/b.h": "int twice(int n);\n" }, [
    "include/b.h#twice",
  ]],
  ["Ruby", { "lib/a.rb": 'require_relative "b"\nB.new', "lib/b.rb": "class B\nend\n" }, ["lib/b.rb#B"]],
];
for (const [name, files, want] of cases) {
  Deno.test(`definitionsUsed() follows ${name}`, async () => {
    await using project = await Project.create(files);
    const [path, text] = Object.entries(files)[0];
    const code = text.split("\n").filter((line) => !/^(import|from|use|const u)\b/.test(line)).join("\n");
    const found = await definitionsUsed(
      await indexOf(project),
      path,
      await referencesInCode(syntax, path, code),
    );
    const far = found.filter((each) => each.path !== path).map(({ path, item }) =>
      `${path}#${item.path.join(".")}`
    );
    assert.deepEqual([...new Set(far)], want);
  });
}

const many = (count: number, make: (n: number) => string) =>
  Array.from({ length: count }, (_, n) => make(n)).join("");
const STEPS = many(400, (n) => `\n\ndef step_${n}(x):\n    return x + ${n}\n`);
const MONEY = `class Money:
    def __init__(self, cents):
        self.cents = cents

    def add_cents(self, more):
        return Money(self.cents + more)


def round_half(x):
    """Rounds.

    At length.
    """
    return int(x + 0.5)
`;

async function promptFor(files: Record<string, string>, keys: string, goal = "Fix it."): Promise<string> {
  await using project = await Project.create(files);
  const packet = parsePacket(packetOf(keys, goal), "packet.md");
  const input = { root: project.root, packet, fixtures: [], granted: [], contextTokens: 16_000 };
  return (await gather(input, { readGrammar }, new AbortController().signal)).messages[1].content;
}

Deno.test("a function of a long file is shown with what it uses, and not with what is near", async () => {
  const text = `import math\nimport re\nfrom money import Money, round_half\n\nRATE = 3\n${STEPS}`
    .replace("x + 200", "round_half(math.pi * step_7(x) * RATE)");
  const prompt = await promptFor({ "m.py": text, "money.py": MONEY }, "files: m.py#step_200");
  for (
    const part of ["import math", "RATE = 3", "x + 7\n", "import round_half", "(x):\n    return int(x + 0.5)"]
  ) {
    assert.ok(prompt.includes(part), `${part} in ${prompt}`);
  }
  assert.doesNotMatch(prompt, /step_199|import re|Money|At length/);
  assert.ok(estimateTokens(prompt) < 250);
});

Deno.test("a long function keeps its context, and is not to be retyped", async () => {
  const text = `from money import round_half\n\ndef long(x):\n${
    many(270, (n) => `    x += ${n}\n`)
  }    return round_half(x)\n`;
  const prompt = await promptFor({ "m.py": text, "money.py": MONEY }, "files: m.py#long");
  assert.match(prompt, /def round_half[^]*x \+= 269[^]*<<<<<<< SEARCH/);
});

Deno.test("an unwritten function is shown its types, and the import that nothing uses yet", async () => {
  const text = `from money import Money, round_half\n${STEPS}\n\ndef tip(m: Money):\n    pass\n`;
  const prompt = await promptFor({ "m.py": text, "money.py": MONEY }, "files: m.py#tip", "Implement it.");
  assert.match(prompt, /self\.cents = cents[^]*def round_half/);
});

Deno.test("an unwritten function is shown the method that its look-alike calls on an untyped value", async () => {
  const text =
    `import money\n${STEPS}\n\ndef tip_high(m):\n    return m.add_cents(9)\n\n\ndef tip_low(m):\n    pass\n`;
  const prompt = await promptFor({ "m.py": text, "money.py": MONEY }, "files: m.py#tip_low", "Implement it.");
  assert.match(prompt, /def add_cents\(self, more\)[^]*return m\.add_cents\(9\)/);
});

Deno.test("a test comes without the imports that it does not use, and a section's heading is no description", async () => {
  const rule = `# ${"-".repeat(70)}\n`;
  const files = {
    "m.py": `x = 1\n\n\n${rule}# Parsers\n${rule}def parse(text):\n    return text\n${STEPS}`,
    "test_m.py":
      `import itertools\nimport os.path\nimport m\n${STEPS}\n\ndef test_it():\n    assert m.parse(os.sep)\n`,
  };
  const prompt = await promptFor(files, "files: m.py#parse\ntest: pytest test_m.py");
  assert.match(prompt, /import os.path\nimport m\n/);
  assert.doesNotMatch(prompt, /itertools|should do/);
});

Deno.test("the tests of a function that the goal adds to a file are shown", async () => {
  const files = {
    "m.py": "def old():\n    return 1\n",
    "test_m.py":
      `import m\n${STEPS}\n\ndef test_a():\n    assert m.old()\n\n\ndef test_b():\n    assert m.clamp(9) == 5\n`,
  };
  assert.match(
    await promptFor(files, "files: m.py\ntest: pytest test_m.py", "Add `clamp`."),
    /m\.clamp\(9\)/,
  );
});

Deno.test("what the goal names is shown, from a file that is not imported or from a long one under read", async () => {
  const files = { "m.py": "def f():\n    return 1\n", "lib/money.py": MONEY, "steps.py": STEPS };
  const prompt = await promptFor(
    files,
    "files: m.py#f\nread: steps.py",
    "Use `Money.add_cents` and step_399.",
  );
  assert.match(prompt, /return x \+ 399[^]*lib\/money\.py[^]*def add_cents/);
});

Deno.test("no import is followed into a holdout", async () => {
  const files = {
    "m.py": "from test_more import canary\n\ndef f():\n    return canary()\n",
    "test_more.py": "def canary():\n    return 4711\n",
  };
  assert.match(await promptFor(files, "files: m.py#f"), /4711/);
  assert.doesNotMatch(await promptFor(files, "files: m.py#f\nholdout: python3 test_more.py"), /4711/);
});

Deno.test("realNames() lists what a class, a module or the file has, and nothing for a built-in type", async () => {
  await using project = await Project.create({ "m.py": "from money import Money\n", "money.py": MONEY });
  const index = await indexOf(project);
  const said = (name: string, owner?: string) => realNames(index, { path: "m.py", owners: [] }, name, owner);
  assert.match(
    await said("add", "Money"),
    /no `add` in `Money`[^]*self\.cents[^]*def add_cents\(self, more\)/,
  );
  assert.match(await said("round", "money"), /def round_half\(x\)/);
  assert.match(await said("Mony"), /class Money/);
  assert.equal(await said("push", "list"), "");
});
