import assert from "node:assert/strict";
import { applyReply } from "../../src/edit/apply_reply.ts";
import { parseTarget } from "../../src/packet/target.ts";
import { block, sourceFile, syntax } from "./support.ts";

const lines = (count: number, line: (n: number) => string) =>
  Array.from({ length: count }, (_, n) => `${line(n)}\n`).join("");
const NGINX = lines(42, (n) => `location /p${n} { return 200; }`);
const YAML = lines(42, (n) => `key${n}: ${n}`);
const KEEP = "def keep():\n    return 1\n";
const LEGACY = `${KEEP}\n\ndef legacy():\n    return 0\n`;
const GUIDE = `# Use\n${lines(9, (n) => `use ${n}`)}`;
const SECTIONS = `${GUIDE}# Install\n${lines(9, (n) => `step ${n}`)}`;

async function outcome(target: string, text: string | null, reply: string, goal: string, keys = {}) {
  const { remove = [], rewrite = [] } = keys;
  const result = await applyReply(syntax, {
    reply: block(reply),
    goal,
    remove: remove.map((entry) => parseTarget(entry)),
    rewrite,
    files: [sourceFile(target, text)],
  });
  return result.kind === "edited" ? result.files[0].text : result.problem ?? `unchanged: ${result.warnings}`;
}

/** Each is refused with the name of a key, and goes through with that key. */
const keyed: [goal: string, target: string, text: string, reply: string, key: string, want?: string][] = [
  ["Add a rewrite rule from /a to /b.", "nginx.conf", NGINX, "rewrite ^/a$ /b;\n", "rewrite: nginx.conf"],
  ["Add a rule to strip the prefix.", "nginx.conf", NGINX, lines(12, (n) => `r${n};`), "rewrite: nginx.conf"],
  ["Rewrite the intro of a.md.", "a.md", SECTIONS, "Hello\n", "rewrite: a.md"],
  [
    "Add a setting truncate: true",
    "a.yaml",
    YAML,
    YAML.replace("key0: 0", "truncate: true"),
    "remove: a.yaml#key0",
  ],
  ["Take out legacy()", "a.py", LEGACY, KEEP, "remove: a.py#legacy"],
  ["Entferne legacy", "a.py", LEGACY, KEEP, "remove: a.py#legacy"],
  ["Entferne legacy", "a.py#legacy", LEGACY, "", "remove: a.py#legacy", KEEP],
  ["Add a delete button.", "a.txt:2-3", "a1\nb1\nc1\nd1\n", "", "remove: a.txt:2-3", "a1\nd1\n"],
];
for (const [goal, target, text, reply, key, want = reply] of keyed) {
  Deno.test(`"${goal}" on ${target} needs ${key}`, async () => {
    const refusal = await outcome(target, text, reply, goal);
    assert.ok(refusal.includes(`\`${key}\``), refusal);
    const [name, value] = key.split(": ");
    assert.equal(await outcome(target, text, reply, goal, { [name]: [value] }), want);
  });
}

Deno.test("a setting whose name is a verb does not replace its file", async () => {
  assert.match(await outcome("a.yaml", YAML, "truncate: true", "Add a setting truncate: true"), /drops key0/);
});

Deno.test("`remove` wins over the wording, and holds for its own file alone", async () => {
  for (const entry of ["a.py#other", "b.py#legacy"]) {
    assert.match(await outcome("a.py", LEGACY, KEEP, "Delete legacy.", { remove: [entry] }), /^unchanged/);
  }
});

Deno.test("`remove` names a passage of a text by its first line, or by its lines", async () => {
  for (const entry of ["a.md#Install", "a.md:11-20"]) {
    assert.equal(await outcome("a.md", SECTIONS, GUIDE, "Kürzen.", { remove: [entry] }), GUIDE);
  }
});

Deno.test("`rewrite` replaces code whole, but not with a broken, elided or empty text", async () => {
  const rewritten = (reply: string) => outcome("a.py", LEGACY, reply, "Start over.", { rewrite: ["a.py"] });
  assert.equal(await rewritten("def new():\n    return 2"), "def new():\n    return 2\n");
  assert.match(await rewritten("def new(:"), /syntax error/);
  assert.match(await rewritten("def new():\n    x = 1\n    # ... rest of the code"), /leaves code out/);
  assert.match(await rewritten(""), /no code/);
});

/** The reply is taken as it is for the first goal, and not for the second. */
const worded: [
  asks: string,
  other: string,
  target: string,
  text: string | null,
  reply: string,
  want?: string,
][] = [
  ["Delete `legacy`.", "Add a delete flag to legacy.", "a.py", LEGACY, KEEP],
  ["Shorten a.md to one line.", "Add a link to shorten a URL.", "a.md", SECTIONS, "Hello\n"],
  ["Remove the Install section.", "Remove the typo.", "a.md", SECTIONS, GUIDE],
  ["Remove these lines.", "Fix it.", "a.txt:2-2", "a1\nb1\nc1\n", "", "a1\nc1\n"],
  ["Bump the version.", "Add a version.", "VERSION", "one\n", "two\n"],
  ["Add a limit.", "Fix it.", "a.py", KEEP, "LIMIT = 5", `${KEEP}\n\nLIMIT = 5\n`],
  ["Remove dead code.", "Mark dead code.", "a.py", LEGACY, KEEP],
  ["Remove the setup calls.", "Refactor it.", "a.py", "setup(1)\nsetup(2)\nrun()\n", "run()\n"],
  ["Remove the os import.", "It requires care.", "a.py", `import os\n\n${KEEP}`, KEEP],
  [
    "Import y from z.",
    "Fix the import.",
    "a.py#a",
    "from x import y\n\n\ndef a():\n    pass\n",
    "from z import y\n\n\ndef a():\n    y()\n",
  ],
  [
    "Update the comment.",
    "Add a comment field.",
    "a.js#f",
    "// Old\nfunction f() {}\n",
    "// New\nfunction f() {}\n",
  ],
  [
    "Remove the comments.",
    "Remove the comment count.",
    "a.js#f",
    "// Old\nfunction f() {}\n",
    "function f() {}\n",
  ],
  ["Remove the decorators.", "Fix it.", "a.py#keep", `@cache\n${KEEP}`, KEEP],
  ["Write a licence comment.", "Write the module.", "a.py", null, "# MIT\n"],
  ["Make f private.", "Export the rows as CSV.", "a.ts#f", "export function f() {}\n", "function f() {}\n"],
  ["Convert it to tabs.", "Add the tabs view.", "a.py", KEEP, KEEP.replace("    ", "\t")],
  ["Add a final newline.", "Skip a blank line.", "a.txt", "x", "x\n"],
  [
    "Rename the package to q.",
    "Weigh the package.",
    "a.go",
    "package p\n\nfunc A() {}\n",
    "package q\n\nfunc A() {}\n",
  ],
  ["Write keep, with tests.", "Write keep.", "a.py", null, `${KEEP}\n\ndef test_it():\n    assert keep()\n`],
  ["Write a script.", "Write keep.", "a.py", null, `${KEEP}\n\nprint(keep())\n`],
  [
    "Add an overload.",
    "Take a String.",
    "A.java#A.f",
    "class A {\n    void f(int a) {}\n}\n",
    "void f(String a) {}",
    "class A {\n    void f(int a) {}\n\n    void f(String a) {}\n}\n",
  ],
];
for (const [asks, other, target, text, reply, want = reply] of worded) {
  Deno.test(`"${asks}" permits what "${other}" does not`, async () => {
    assert.equal(await outcome(target, text, reply, asks), want);
    assert.notEqual(await outcome(target, text, reply, other), want);
  });
}
