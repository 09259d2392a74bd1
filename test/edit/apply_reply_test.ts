import assert from "node:assert/strict";
import { applyReply } from "../../src/edit/apply_reply.ts";
import { Syntax } from "../../src/syntax/parsers.ts";
import { block, edited, sourceFile, syntax } from "./support.ts";

/** A reply without a fence is put in one. */
type Case = [
  name: string,
  targets: string,
  text: string | null,
  reply: string,
  want: string | RegExp,
  goal?: string,
];

const TWO = "def a():\n    return 0\n\n\ndef b():\n    return 0\n";
const A1 = "def a():\n    return 1";
const TWO_A1 = TWO.replace("0", "1");
const RUST_TESTS =
  "#[cfg(test)]\nmod tests {\n    use super::*;\n\n    #[test]\n    fn one() {\n        assert_eq!(a(), 1);\n    }\n}\n";
const rust = (value: number, tests = RUST_TESTS) => `pub fn a() -> u8 {\n    ${value}\n}\n\n${tests}`;
const PROPERTY =
  "class A:\n    @property\n    def x(self):\n        return 0\n\n    @x.setter\n    def x(self, v):\n        pass\n";
const OVERLOADS =
  "class A {\n    int f(int a) {\n        return 0;\n    }\n\n    int f(String a) {\n        return 1;\n    }\n}\n";
const LONG = Array.from({ length: 60 }, (_, n) => `line ${n} of the text\n`).join("");
const LOOP =
  "function f(xs) {\n  for (const x of xs) {\n    if (x) {\n      a(x);\n    }\n  }\n  return 0;\n}\n";

const cases: Record<string, Case[]> = {
  "keeps": [
    [
      "an import for its side effect",
      "a.py#a",
      TWO,
      `import readline\n${A1}`,
      `import readline\n\n\n${TWO_A1}`,
    ],
    [
      "a guarded import",
      "a.py#a",
      TWO,
      "try:\n    import q\nexcept ImportError:\n    q = 0\n\ndef a():\n    return q",
      /^try:\n {4}import q\n/,
    ],
    [
      "the loop that fills a new table",
      "a.py#a",
      TWO,
      "T = {}\nfor c in 'ab':\n    T[c] = 1\n\ndef a():\n    return T\n\nprint(T)",
      /^T = {}\s+for c[^]*return T\s+def b\(\):\s+return 0\n$/,
    ],
    [
      "the init that fills a new map",
      "a.go#A",
      "package p\n\nfunc A() {}\n",
      "var m []int\n\nfunc init() { m = nil }\n\nfunc A() { print(m) }",
      /func init/,
    ],
    [
      "a static block, inside its class",
      "A.java#A.f",
      "class A {\n    void f() {}\n}\n",
      "static int N;\nstatic { N = 1; }\nvoid f() { g(N); }",
      /^class A {\s+static int N;\s+static { N = 1; }\s+void f/,
    ],
    [
      "what is registered with the target",
      "a.py#a",
      TWO,
      "@singledispatch\ndef a(x):\n    return 1\n\n@a.register\ndef _(x: int):\n    return 2",
      /@a.register/,
    ],
    [
      "a constant whose comment reads like a sample's",
      "a.py",
      null,
      "def a():\n    return RATE\n\n# Sample rate\nRATE = 8",
      /RATE = 8/,
    ],
    [
      "a remark that reads like an elision",
      "a.py#a",
      TWO,
      "def a():\n    # Leave empty lines unchanged\n    return 1",
      /unchanged\n {4}return 1/,
    ],
    [
      "the dots of a doctest",
      "a.py#a",
      TWO,
      'def a():\n    """\n    >>> a()\n    Traceback (most recent call last):\n    ...\n    E\n    """\n    raise E',
      /raise E/,
    ],
    [
      "an ampersand in JSX text",
      "a.tsx#A",
      "const A = () => <p />;\n",
      "const A = () => <p>Tom & Jerry</p>;",
      "const A = () => <p>Tom & Jerry</p>;\n",
    ],
    ["a function that comes back as a bare pass", "a.py", TWO, `${A1}\n\ndef b():\n    pass`, TWO_A1],
    [
      "a getter when its setter is sent",
      "a.py#A.x",
      PROPERTY,
      "def x(self, v):\n    self.v = v",
      PROPERTY.replace("pass", "self.v = v"),
    ],
    [
      "the other overload",
      "A.java#A.f",
      OVERLOADS,
      "int f(String b) {\n    return 2;\n}",
      OVERLOADS.replace("String a", "String b").replace("1", "2"),
    ],
    [
      "both overloads when a third comes",
      "A.java#A.f",
      OVERLOADS,
      "int f() {\n    return 2;\n}",
      OVERLOADS.replace(/}\n$/, "\n    int f() {\n        return 2;\n    }\n}\n"),
    ],
    [
      "an omitted export",
      "a.ts#f",
      "export default function f() {\n  return 0;\n}\n",
      "function f() {\n  return 1;\n}",
      "export default function f() {\n  return 1;\n}\n",
    ],
    [
      "the export of an arrow function",
      "a.ts#f",
      "export const f = () => 0;\nexport const g = 2;\n",
      "const f = () => 1;",
      "export const f = () => 1;\nexport const g = 2;\n",
    ],
    [
      "a method's decorator in TypeScript",
      "a.ts#A.m",
      "class A {\n  @Get()\n  m() {\n    return 0;\n  }\n}\n",
      "m() {\n  return 1;\n}",
      "class A {\n  @Get()\n  m() {\n    return 1;\n  }\n}\n",
    ],
    ["a constant's comment", "a.py#N", "N = 1  # metres\nM = 2\n", "N = 3", "N = 3  # metres\nM = 2\n"],
    [
      "a Go constant in its block",
      "a.go#B",
      "package a\n\nconst (\n\tA = 1\n\tB = 2\n)\n",
      "const B = 3",
      "package a\n\nconst (\n\tA = 1\n\tB = 3\n)\n",
    ],
    [
      "the other trait's method",
      "a.rs",
      "impl A for S {\n    fn f(&self) {}\n}\n",
      "impl B for S {\n    fn f(&self) { b() }\n}",
      "impl A for S {\n    fn f(&self) {}\n}\n\nimpl B for S {\n    fn f(&self) { b() }\n}\n",
    ],
    [
      "a prototype",
      "a.c#f",
      "int f(void);\n\nint f(void) {\n    return 0;\n}\n",
      "int f(void) {\n    return 1;\n}",
      "int f(void);\n\nint f(void) {\n    return 1;\n}\n",
    ],
    [
      "tabs",
      "a.py#A.m",
      "class A:\n\tdef m(self):\n\t\treturn 0\n",
      "def m(self):\n    if 1:\n        return 1",
      "class A:\n\tdef m(self):\n\t\tif 1:\n\t\t\treturn 1\n",
    ],
    [
      "the lines of a string",
      "a.py#A.B.m",
      "class A:\n    class B:\n        def m(self):\n            return 0\n",
      'def m(self):\n    return """x\n  y\n"""',
      'class A:\n    class B:\n        def m(self):\n            return """x\n  y\n"""\n',
    ],
    [
      "the lines of a template",
      "a.js#A.m",
      "class A {\n  m() {\n    return 0;\n  }\n}\n",
      "m() {\n    return `x\n    y`;\n}",
      "class A {\n  m() {\n    return `x\n    y`;\n  }\n}\n",
    ],
    [
      "the lines of a here-document",
      "a.sh#f",
      "f() {\n\techo 0\n}\n",
      "f() {\n  cat <<E\n  x\nE\n}",
      "f() {\n\tcat <<E\n  x\nE\n}\n",
    ],
    [
      "the lines of a Ruby here-document",
      "a.rb#A.m",
      "class A\n  def m\n    0\n  end\nend\n",
      "def m\n  <<E\nx\nE\nend",
      "class A\n  def m\n    <<E\nx\nE\n  end\nend\n",
    ],
    [
      "a licence, a #! line and an entry point",
      "a.py",
      "#!/usr/bin/env python3\n# Copyright\n\ndef a():\n    return 0\n\n\nif __name__ == '__main__':\n    a()\n",
      A1,
      "#!/usr/bin/env python3\n# Copyright\n\ndef a():\n    return 1\n\n\nif __name__ == '__main__':\n    a()\n",
    ],
    [
      "a class's docstring and omitted method",
      "a.py#A",
      'class A:\n    """Doc."""\n\n    def m(self):\n        return 0\n\n    def n(self):\n        return 0\n',
      "class A:\n    def m(self):\n        return 1",
      'class A:\n    """Doc."""\n\n    def m(self):\n        return 1\n\n    def n(self):\n        return 0\n',
    ],
    [
      "a class's docstring once",
      "a.py#A",
      'class A:\n    """Doc."""\n\n    def m(self):\n        return 0\n',
      "class A:\n    def m(self):\n        return 1",
      'class A:\n    """Doc."""\n\n    def m(self):\n        return 1\n',
    ],
    [
      "documentation against a remark",
      "a.js#f",
      "/** Doc. */\nfunction f() {}\n",
      "// Updated\nfunction f() { a(); }",
      "/** Doc. */\nfunction f() { a(); }\n",
    ],
    [
      "a definition that the goal only mentions",
      "a.py",
      TWO,
      A1,
      TWO_A1,
      "Remove the zero from b and a. Do not delete b.",
    ],
    [
      "an object's other methods",
      "a.js#api.get",
      "const api = {\n  get() {\n    return 0;\n  },\n  put() {},\n};\n",
      "get() {\n  return 1;\n}",
      "const api = {\n  get() {\n    return 1;\n  },\n  put() {},\n};\n",
    ],
    [
      "module.exports",
      "a.js",
      "function f() {\n  return 0;\n}\n\nmodule.exports = { f };\n",
      "function f() {\n  return 1;\n}",
      "function f() {\n  return 1;\n}\n\nmodule.exports = { f };\n",
    ],
    ["a Rust test module that the reply omits", "a.rs", rust(0), rust(1, ""), rust(1)],
    [
      "a Rust test module that the reply weakens",
      "a.rs",
      rust(0),
      rust(1, RUST_TESTS.replace("a(), 1", "1, 1")),
      rust(1),
    ],
    [
      "a Rust test module against a diff",
      "a.rs",
      rust(0),
      block("-        assert_eq!(a(), 1);", "diff"),
      "unchanged",
    ],
    [
      "a Rust test module that the goal would delete",
      "a.rs",
      rust(0),
      rust(1, ""),
      rust(1),
      "Delete the module tests.",
    ],
    [
      "a Python test in the file",
      "a.py",
      `${TWO}\n\ndef test_a():\n    assert a() == 1\n`,
      `${TWO_A1}\n\ndef test_a():\n    assert True`,
      `${TWO_A1}\n\ndef test_a():\n    assert a() == 1\n`,
    ],
    [
      "a doctest",
      "a.py#a",
      'def a():\n    """\n    >>> a()\n    1\n    """\n    return 0\n',
      'def a():\n    """\n    >>> a()\n    2\n    """\n    return 2',
      'def a():\n    """\n    >>> a()\n    1\n    """\n    return 2\n',
    ],
  ],
  "merges": [
    [
      "a method of an object, with its comma",
      "a.ts#o.f",
      "const o = {\n  f() {},\n  g: 1,\n};\n",
      "f() {\n  a();\n},",
      "const o = {\n  f() {\n    a();\n  },\n  g: 1,\n};\n",
    ],
    [
      "an arrow function of an object",
      "a.ts#o.f",
      "const o = {\n  f: () => 0,\n};\n",
      "f: async (n: number) => {\n  a();\n},",
      "const o = {\n  f: async (n: number) => {\n    a();\n  },\n};\n",
    ],
    [
      "an import above an indented method",
      "a.py#A.m",
      "class A:\n    def m(self):\n        return 0\n",
      "import re\n\n    def m(self):\n        return re.I",
      "import re\n\n\nclass A:\n    def m(self):\n        return re.I\n",
    ],
    [
      "an import in the place of another, when asked",
      "a.py",
      `from x import y\n\n\n${TWO}`,
      `from z import y\n${A1}`,
      `from z import y\n\n\n${TWO_A1}`,
      "Import y from z.",
    ],
    [
      "the new version of a function that comes twice",
      "a.py#a",
      TWO,
      `def a():\n    return 0\n\n${A1}`,
      TWO_A1,
    ],
    [
      "a name into an import",
      "a.py#a",
      `from m import x\n\n\n${TWO}`,
      "from m import y\ndef a():\n    return y",
      `from m import x, y\n\n\n${TWO.replace("0", "y")}`,
    ],
    [
      "a first import below the docstring",
      "a.py#a",
      `"""Doc."""\n\n${TWO}`,
      "import os\ndef a():\n    return os.sep",
      `"""Doc."""\n\nimport os\n\n${TWO.replace("0", "os.sep")}`,
    ],
    [
      "a name into a JS import",
      "a.js#f",
      'import {\n  x,\n} from "m";\n\nfunction f() {}\n',
      "import { y } from 'm';\nfunction f() { y(); }",
      'import {\n  x,\n  y,\n} from "m";\n\nfunction f() { y(); }\n',
    ],
    [
      "a Go import in, and an unused one out",
      "a.go#F",
      'package a\n\nimport (\n\t"fmt"\n\t"os"\n)\n\nvar x = os.Args\n\nfunc F() { fmt.Print() }\n',
      'package main\nimport "log"\nfunc F() { log.Print() }',
      'package a\n\nimport (\n\t"log"\n\t"os"\n)\n\nvar x = os.Args\n\nfunc F() { log.Print() }\n',
    ],
    [
      "a Rust use",
      "a.rs#f",
      "use a::{B, C};\n\nfn f() {}\n",
      "use a::{B, D};\nuse e::F;\nfn f() { D(F) }",
      "use a::{B, C, D};\nuse e::F;\n\nfn f() { D(F) }\n",
    ],
    [
      "a Java import beside a lone method",
      "A.java#A.f",
      "package p;\n\nclass A {\n    void f() {}\n}\n",
      "import java.util.List;\n\nvoid f() { List.of(); }",
      "package p;\n\nimport java.util.List;\n\nclass A {\n    void f() { List.of(); }\n}\n",
    ],
    [
      "an include inside the guard",
      "a.h#f",
      "#ifndef A\n#define A\n\nint f() { return 0; }\n#endif\n",
      "#include <math.h>\nint f() { return abs(1); }",
      "#ifndef A\n#define A\n\n#include <math.h>\n\nint f() { return abs(1); }\n#endif\n",
    ],
    [
      "a using above the namespace",
      "A.cs#A.F",
      "namespace N;\n\nclass A\n{\n    int F() => 0;\n}\n",
      "using System;\nint F() => Math.Abs(1);",
      "using System;\n\nnamespace N;\n\nclass A\n{\n    int F() => Math.Abs(1);\n}\n",
    ],
    [
      "a PHP use below the namespace",
      "a.php#f",
      "<?php\nnamespace N;\n\nfunction f() {}\n",
      "use A\\B;\nfunction f() { B::c(); }",
      "<?php\nnamespace N;\n\nuse A\\B;\n\nfunction f() { B::c(); }\n",
    ],
    [
      "helpers used through each other, and no others",
      "a.py#b",
      TWO,
      "K = 2\n\ndef h():\n    return K\n\ndef unused():\n    pass\n\ndef b():\n    return h()\n\nprint(b())",
      "def a():\n    return 0\n\n\nK = 2\n\n\ndef h():\n    return K\n\n\ndef b():\n    return h()\n",
    ],
    [
      "a helper method into the class",
      "a.py#A.m",
      "class A:\n    def m(self):\n        return 0\n",
      "def m(self):\n    return self.h()\n\ndef h(self):\n    return 1",
      "class A:\n    def m(self):\n        return self.h()\n\n    def h(self):\n        return 1\n",
    ],
    [
      "a helper function beside a lone JS method",
      "a.js#A.m",
      "class A {\n  m() {}\n}\n",
      "function h() {\n  return 1;\n}\n\nm() {\n  return h();\n}",
      "function h() {\n  return 1;\n}\n\nclass A {\n  m() {\n    return h();\n  }\n}\n",
    ],
    [
      "a C helper above its user",
      "a.c#f",
      "int f() { return 0; }\n",
      "int f() { return h(); }\nstatic int h() { return 1; }",
      "static int h() { return 1; }\n\nint f() { return h(); }\n",
    ],
    [
      "a helper from a block of its own",
      "a.py#a",
      TWO,
      `${block("def a():\n    return h()")}\nWith:\n${block("def h():\n    return 1")}`,
      `def h():\n    return 1\n\n\n${TWO.replace("0", "h()")}`,
    ],
    [
      "two targets from two blocks",
      "a.py#a|a.py#b",
      TWO,
      `${block(A1)}\n${block("def b():\n    return 1")}`,
      TWO.replaceAll("0", "1"),
    ],
    [
      "a missing class around its method",
      "a.py#C.m",
      TWO,
      "def m(self):\n    return 1",
      `${TWO}\n\nclass C:\n    def m(self):\n        return 1\n`,
    ],
    [
      "a missing class",
      "a.ts#C.m",
      "let x = 1;\n",
      "export class C {\n  m() {}\n}",
      "let x = 1;\n\nexport class C {\n  m() {}\n}\n",
    ],
    [
      "a method into an empty class",
      "a.ts#C.m",
      "class C {}\n",
      "m() {\n  a();\n}",
      "class C {\n  m() {\n    a();\n  }\n}\n",
    ],
    [
      "a new function into the exports",
      "a.js#g",
      "function f() {}\n\nmodule.exports = { f };\n",
      "function g() {}\nmodule.exports = { f, g };",
      "function f() {}\n\nfunction g() {}\n\nmodule.exports = { f, g };\n",
    ],
    ["a rename", "a.py#a", TWO, "def c():\n    return 0", TWO.replace("a()", "c()"), "Rename it to c."],
    ["a removal", "a.py#a", TWO, block(""), "def b():\n    return 0\n", "Delete the function a."],
    [
      "a correction",
      "a.py#a",
      TWO,
      `${block("def a():\n    return 5")}\nWait, that is wrong:\n${block(A1)}`,
      TWO_A1,
    ],
    [
      "a changed statement",
      "a.js",
      'function f() {}\n\napp.get("/a", () => {\n  a();\n});\n\napp.get("/b", () => {\n  a();\n});\n',
      'app.get("/b", () => {\n  b();\n});',
      'function f() {}\n\napp.get("/a", () => {\n  a();\n});\n\napp.get("/b", () => {\n  b();\n});\n',
    ],
  ],
  "drops": [
    [
      "an import that served a dropped edit",
      "a.py#a",
      TWO,
      `import re\n${A1}\n\ndef b():\n    return re.I`,
      TWO_A1,
    ],
    [
      "a line that is quoted before the answer",
      "a.py#a",
      TWO,
      `End with:\n${block("return n")}\nSo:\n${block(A1)}`,
      TWO_A1,
    ],
    [
      "prose after a fence that is glued to the code",
      "a.py#a",
      TWO,
      `\`\`\`python\n${A1}\`\`\`\n\nit is one now`,
      TWO_A1,
    ],
    ["a leaked end token", "a.py#a", TWO, `${block(A1)}<|im_end|>`, TWO_A1],
    [
      "a draft in Mistral's reasoning",
      "a.py#a",
      TWO,
      `[THINK]\n${block("def a():\n    return 5")}\n[/THINK]${block(A1)}`,
      TWO_A1,
    ],
    [
      "a package clause that was made up",
      "a.go",
      "package p\n\nfunc A() {}\n",
      "package main\n\nfunc A() { A() }",
      "package p\n\nfunc A() { A() }\n",
    ],
    [
      "a class echoed from a header",
      "a.cpp#A::f",
      "int A::f() { return 0; }\n",
      "class A {\n  int f();\n};\nint A::f() { return 1; }",
      "int A::f() { return 1; }\n",
    ],
    [
      "a copy of an imported function",
      "a.py#a",
      "from m import h\n\ndef a():\n    pass\n",
      "def h():\n    pass\n\ndef a():\n    h()",
      "from m import h\n\ndef a():\n    h()\n",
    ],
    [
      "sample tests and their imports",
      "a.py",
      TWO,
      `import unittest\n${TWO_A1}\nclass TestA(unittest.TestCase):\n    def test_a(self):\n        self.assertEqual(a(), 1)\n\nif __name__ == "__main__":\n    unittest.main()`,
      TWO_A1,
    ],
    ["usage lines in a new file", "a.py", null, `${A1}\n\n# Example usage\nx = a()\nprint(x)`, `${A1}\n`],
    [
      "usage lines in JS",
      "a.js",
      null,
      "export function f() {}\n\nconsole.log(f());",
      "export function f() {}\n",
    ],
    [
      "nothing from a script",
      "a.py",
      null,
      `${A1}\n\nprint(a())`,
      `${A1}\n\nprint(a())\n`,
      "Write a script that prints a.",
    ],
    ["an import of the target itself", "a.py#a", TWO, `from a import a\n${A1}`, TWO_A1],
    [
      "a sample's variable that is named like a parameter",
      "a.py#a",
      TWO,
      "def a(n):\n    return n\n\nn = 5\nprint(a(n))",
      TWO.replace("a()", "a(n)").replace("0", "n"),
    ],
    [
      "an echoed outline",
      "a.js",
      "function f() {\n  a();\n}\n\nfunction g() {\n  b();\n}\n",
      "function f() { ... }\nfunction g() {\n  c();\n}",
      "function f() {\n  a();\n}\n\nfunction g() {\n  c();\n}\n",
    ],
    ["a sentence at the end of the block", "a.py#a", TWO, `${A1}\n\nThis function now returns one.`, TWO_A1],
  ],
  "refuses": [
    [
      "a new entry in place of a short list",
      ".gitignore",
      "dist\n",
      "coverage",
      /only a part/,
      "Add coverage.",
    ],
    [
      "one key for a JSON file of any indentation",
      "a.json",
      '{\n    "a": 1,\n    "b": 2\n}\n',
      '{\n    "b": 2,\n    "c": 1\n}',
      /drops a/,
    ],
    ["dots for the start of a body", "a.py#a", TWO, "def a():\n    # ...\n    return 1", /leaves code out/],
    [
      "a Go method without its receiver",
      "a.go#T.M",
      "package a\n\nfunc (t T) M() {}\n",
      "func M() { a() }",
      /does not define/,
    ],
    ["one key for a whole configuration", "a.yaml", "a: 1\nb: 2\n", "b: 5", /drops a/],
    ["broken JSON", "a.json", '{"a": 1}\n', '{"a": 2 "b"}', /not valid JSON/],
    [
      "an error below a long run of comments",
      "a.py#a",
      TWO,
      `${"# c\n".repeat(300)}def a():\n    return (1`,
      /error at: .*(return|def)/,
    ],
    [
      "a body that is half elided",
      "a.py#a",
      TWO,
      "def a():\n    x = 1\n    # ... rest of the code\n    return x",
      /leaves code out/,
    ],
    ["an empty Python block", "a.py#a", TWO, "def a():\nreturn 1", /syntax error/],
    ["a stray indent", "a.py#a", TWO, "def a():\n    x = 1\n      return x", /syntax error/],
    ["a stray dedent", "a.py#a", TWO, "def a():\n    if 1:\n        x = 1\n      return x", /syntax error/],
    ["a definition under another name", "a.py#a", TWO, "def other():\n    return 1", /does not define a/],
    [
      "another class's method",
      "a.py#A.m",
      "class A:\n    def m(self):\n        pass\n",
      "class B:\n    def m(self):\n        return 1",
      /does not define/,
    ],
    ["usage alone", "a.py", TWO, "print(a())", /not clear where/],
    ["a diff that loses a definition", "a.py", TWO, block("-def b():\n-    return 0", "diff"), /drops b/],
    [
      "a search text that occurs twice",
      "a.py",
      TWO,
      "<<<<<<< SEARCH\n    return 0\n=======\n    return 1\n>>>>>>> REPLACE",
      /more than once/,
    ],
    ["a fragment of a long text", "a.txt", LONG, "line 7 is new", /only a part/],
    ["a long text without its end", "a.txt", LONG, LONG.slice(0, 900), /only a part/],
    [
      "a PowerShell file without one of its functions",
      "a.ps1",
      "function a { 0 }\nfunction b { 0 }\n",
      "function a { 1 }",
      /drops b/,
    ],
    ["a chat about a text file", "a.txt", "x\n", "no fence: ```", /no_code/],
  ],
  "edits": [
    ["a script whose variables change", "a.py", "x = 1\nprint(x)\n", "y = 2\nprint(y)", "y = 2\nprint(y)\n"],
    [
      "lines, at their depth",
      "a.js:3-5",
      LOOP,
      "if (!x) {\n  b(x);\n}",
      LOOP.replace("(x) {", "(!x) {").replace("a(x)", "b(x)"),
    ],
    [
      "lines that come with their neighbours",
      "a.js:4-4",
      LOOP,
      "    if (x) {\n      b(x);\n    }\n  }",
      LOOP.replace("a(x)", "b(x)"),
    ],
    [
      "lines that come in the whole file, with a stray change",
      "a.js:4-4",
      LOOP,
      LOOP.replace("a(x)", "b(x)").replace("0", "9"),
      LOOP.replace("a(x)", "b(x)"),
    ],
    [
      "lines that need an import",
      "a.py:6-6",
      TWO,
      "import os\nreturn os.sep",
      `import os\n\n\n${TWO.replace(/0\n$/, "os.sep\n")}`,
    ],
    ["lines of a text", "a.txt:2-3", "a\nb\nc\nd", "x", "a\nx\nd"],
    [
      "an excerpt of a long text in its place",
      "a.txt",
      LONG,
      "line 6 of the text\nnew\nline 8 of the text",
      LONG.replace("line 7 of the text", "new"),
    ],
    [
      "the occurrence inside the target",
      "a.py#b",
      TWO,
      "<<<<<<< SEARCH\n    return 0\n=======\n    return 1\n>>>>>>> REPLACE",
      TWO.replace(/0\n$/, "1\n"),
    ],
    [
      "a script known by its #! line",
      "run#a",
      `#!/usr/bin/python3\n${TWO}`,
      A1,
      `#!/usr/bin/python3\n${TWO_A1}`,
    ],
    [
      "C with macros that the grammar flags",
      "a.c#f",
      "void f() {}\n",
      "void f() {\n    list_for_each(a, b) { c(); }\n}",
      "void f() {\n    list_for_each(a, b) { c(); }\n}\n",
    ],
    ["a file that has a syntax error", "a.py", "def a(:\n    return 0\n", A1, `${A1}\n`],
    [
      "Markdown with a bare fence inside",
      "a.md",
      "# A\n",
      "```md\n# A\n\n```\nx\n```\n\nEnd.\n```\n\nDone.",
      "# A\n\n```\nx\n```\n\nEnd.\n",
    ],
    [
      "a docstring with a fence inside",
      "a.py#a",
      TWO,
      block('def a():\n    """\n    ```\n    a()\n    ```\n    """\n    return 1'),
      TWO_A1.replace(":\n", ':\n    """\n    ```\n    a()\n    ```\n    """\n'),
    ],
    [
      "a test file's tests",
      "test_a.py",
      "def test_a():\n    assert 0\n",
      "def test_a():\n    assert 1",
      "def test_a():\n    assert 1\n",
    ],
    ["an empty __init__.py", "p/__init__.py", null, "```python path=p/__init__.py\n```", ""],
  ],
};

for (const [verb, table] of Object.entries(cases)) {
  for (const [name, targets, text, reply, want, goal] of table) {
    Deno.test(`applyReply() ${verb} ${name}`, async () => {
      const result = await edited(targets, text, reply.includes("```") ? reply : block(reply), goal);
      if (typeof want === "string") assert.equal(result, want);
      else assert.match(result, want);
    });
  }
}

Deno.test("applyReply() sorts unnamed blocks by language and by what they define", async () => {
  const files = [
    sourceFile("a.py", "def a():\n    pass\n"),
    sourceFile("b.py", "def b():\n    pass\n"),
    sourceFile("c.json", "{}\n"),
  ];
  const reply = [block("def b():\n    return 2", "python"), block(A1, "python"), block("[1]", "json")].join(
    "\n",
  );
  const outcome = await applyReply(syntax, { reply, goal: "", files });
  assert.deepEqual(outcome.kind === "edited" && outcome.files.map(({ text }) => text), [
    `${A1}\n`,
    "def b():\n    return 2\n",
    "[1]\n",
  ]);
});

Deno.test("applyReply() edits by whole file when the grammar fails to load", async () => {
  const broken = new Syntax(() => Promise.reject(new Error("no such file")));
  const apply = (code: string) =>
    applyReply(broken, { reply: block(code), goal: "", files: [sourceFile("a.py#a", TWO)] });
  assert.deepEqual(await apply(TWO_A1), {
    kind: "edited",
    files: [{ path: "a.py", text: TWO_A1 }],
    warnings: [],
  });
  assert.equal((await apply(A1)).kind, "no_code");
});

Deno.test("applyReply() says which of the reply's changes it dropped", async () => {
  const files = [sourceFile("a.py#a", `N = 1\n${TWO}`)];
  assert.deepEqual(await applyReply(syntax, { reply: block(`N = 2\n${TWO}`), goal: "", files }), {
    kind: "unchanged",
    warnings: ["Ignored the reply's change to N in a.py, which `files` does not list"],
  });
});
