import assert from "node:assert/strict";
import { viewFile } from "../../src/context/view_target.ts";
import { applyReply } from "../../src/edit/apply_reply.ts";
import { parseTarget } from "../../src/packet/target.ts";
import { block, sourceFile, syntax, testReplies } from "./support.ts";

const REFUSED = /^no_code/;
const RUST =
  "struct Lamp(u8);\n\nimpl From<u8> for Lamp {\n    fn from(watts: u8) -> Self {\n        Lamp(watts)\n    }\n}\n\nimpl From<bool> for Lamp {\n    fn from(lit: bool) -> Self {\n        Lamp(lit as u8)\n    }\n}\n";
const hex = (trait: string, body: string) =>
  `impl fmt::${trait} for Lamp {\n    fn fmt(&self, f: &mut Formatter) -> Result {\n        ${body}\n    }\n}\n`;
const HEX = `${hex("LowerHex", "todo!()")}\n${hex("UpperHex", "unimplemented!()")}`;
const FMT = "fn fmt(&self, f: &mut Formatter) -> Result {\n    Ok(())\n}";
const CFG =
  "#[cfg(unix)]\nfn sep() -> char {\n    'a'\n}\n\n#[cfg(not(unix))]\nfn sep() -> char {\n    'b'\n}\n";
const IFDEF =
  "#ifdef _WIN32\nint nap(int ms) {\n    Sleep(ms);\n    return 0;\n}\n#else\nint nap(int ms) {\n    usleep(ms);\n    return 0;\n}\n#endif\n";
const PYTHON_IF =
  "if WINDOWS:\n    def shell():\n        return cmd_path()\nelse:\n    def shell():\n        return posix_path()\n";
const CSHARP =
  "class Oven\n{\n    public Oven()\n    {\n        Heat(180);\n    }\n\n    public Oven(int degrees)\n    {\n        Heat(degrees);\n    }\n\n    public void Heat(int degrees)\n    {\n        dial = degrees;\n    }\n}\n";
const KOTLIN =
  "class Pen {\n    fun draw(x: Int) {\n        dot(x)\n    }\n\n    fun draw(text: String) {\n        letters(text)\n    }\n}\n";
const SWIFT =
  "struct Map {\n    func move(to x: Int) {\n        jump(x)\n    }\n\n    func move(by x: Int) {\n        step(x)\n    }\n}\n";
const SHAPES =
  "class Disc:\n    def area(self):\n        return pi * self.r\n\n\nclass Tile:\n    def area(self):\n        return self.side\n";
const JS_SHAPES =
  "class Disc {\n  area() {\n    return PI * this.r;\n  }\n}\n\nclass Tile {\n  area() {\n    return this.side;\n  }\n}\n";
const SPECIAL =
  "template <class T> struct Zero {\n  T get() {\n    return T();\n  }\n};\n\ntemplate <> struct Zero<int> {\n  int get() {\n    return 1;\n  }\n};\n";
const GO =
  "package a\n\nfunc (d Disc) Area() int {\n\treturn d.r\n}\n\nfunc (t Tile) Area() int {\n\treturn t.side\n}\n";
const STATIC =
  "class Id {\n  static parse(text) {\n    return new Id(text);\n  }\n\n  parse(text) {\n    return this.read(text);\n  }\n}\n";

testReplies({
  "tells twins apart by": [
    ["their parameters", "a.rs#Lamp.from", RUST, "fn from(lit: bool) -> Self {\n    Lamp(9)\n}", [
      "lit as u8",
      "9",
    ]],
    ["the impl that they come in", "a.rs", HEX, hex("UpperHex", "Ok(())"), ["unimplemented!()", "Ok(())"]],
    ["a trait after the @", "a.rs#Lamp.fmt@UpperHex", HEX, FMT, ["unimplemented!()", "Ok(())"]],
    ["a trait in the type's place", "a.rs#LowerHex::fmt", HEX, FMT, ["todo!()", "Ok(())"]],
    ["a trait in the goal", "a.rs#Lamp.fmt", HEX, FMT, ["unimplemented!()", "Ok(())"], "Finish UpperHex."],
    ["a number after the @", "a.rs#sep@2", CFG, "fn sep() -> char {\n    'c'\n}", ["'b'", "'c'"]],
    ["a condition after the @", "a.rs#sep@unix", CFG, "fn sep() -> char {\n    'c'\n}", ["'a'", "'c'"]],
    ["their attribute", "a.rs", CFG, "#[cfg(not(unix))]\nfn sep() -> char {\n    'c'\n}", ["'b'", "'c'"]],
    [
      "their words, under #ifdef",
      "a.c#nap",
      IFDEF,
      "int nap(int ms) {\n    usleep(ms * 9);\n    return 0;\n}",
      ["usleep(ms)", "usleep(ms * 9)"],
    ],
    [
      "the #ifdef above",
      "a.c#nap",
      IFDEF,
      "#ifdef _WIN32\nint nap(int ms) {\n    rest();\n    return 0;\n}\n#endif",
      ["Sleep(ms)", "rest()"],
    ],
    ["their words, under an if", "a.py#shell", PYTHON_IF, "def shell():\n    return posix_path(1)", [
      "posix_path()",
      "posix_path(1)",
    ]],
    ["their words, in two classes", "a.py", SHAPES, "def area(self):\n    return self.side ** 2", [
      "self.side",
      "self.side ** 2",
    ]],
    ["their words, in two JS classes", "a.js", JS_SHAPES, "area() {\n  return this.side * 2;\n}", [
      "this.side",
      "this.side * 2",
    ]],
    [
      "the class in the goal",
      "a.py",
      SHAPES,
      "def area(self):\n    return 4",
      ["self.side", "4"],
      "Fix Tile.area.",
    ],
    ["the class in their first line", "a.py", SHAPES, "def Tile.area(self):\n    return 4", [
      "self.side",
      "4",
    ]],
    ["their receiver", "a.go", GO, "func (t Tile) Area() int {\n\treturn 4\n}", ["t.side", "4"]],
    ["`static`", "a.js#Id.parse", STATIC, "static parse(text) {\n  return null;\n}", [
      "new Id(text)",
      "null",
    ]],
    ["the lack of `static`", "a.js#Id.parse", STATIC, "parse(text) {\n  return null;\n}", [
      "this.read(text)",
      "null",
    ]],
    [
      "a constructor's parameters",
      "a.cs#Oven.Oven",
      CSHARP,
      "class Oven\n{\n    public Oven(int degrees)\n    {\n        Heat(0);\n    }\n}",
      ["Heat(degrees)", "Heat(0)"],
    ],
    ["Kotlin's types", "a.kt#Pen.draw", KOTLIN, "fun draw(text: String) {\n    ink()\n}", [
      "letters(text)",
      "ink()",
    ]],
    ["Swift's labels", "a.swift#Map.move", SWIFT, "func move(by x: Int) {\n    hop()\n}", [
      "step(x)",
      "hop()",
    ]],
    [
      "parameters in the packet",
      "a.kt#Pen.draw(String)",
      KOTLIN,
      "fun draw(text: Word) {\n    letters(text)\n}",
      ["String", "Word"],
    ],
    ["type arguments in the packet", "a.cc#Zero<int>::get", SPECIAL, "int get() {\n  return 0;\n}", [
      "return 1",
      "return 0",
    ]],
    ["the lack of type arguments", "a.cc#Zero::get", SPECIAL, "T get() {\n  return {};\n}", ["T()", "{}"]],
    [
      "`const`",
      "a.cc#Row::at",
      "struct Row {\n  int& at() {\n    return a;\n  }\n  int at() const {\n    return b;\n  }\n};\n",
      "int at() const {\n  return c;\n}",
      ["return b", "return c"],
    ],
  ],
  "adds beside its namesakes": [
    ["a Kotlin overload", "a.kt#Pen.draw", KOTLIN, "fun draw(on: Boolean) {\n    lift(on)\n}", [
      "(text)\n    }\n",
      "(text)\n    }\n\n    fun draw(on: Boolean) {\n        lift(on)\n    }\n",
    ], "Support flags."],
    [
      "the second overload",
      "a.cs#Oven.Heat",
      CSHARP,
      "public void Heat(string mode)\n{\n    Pick(mode);\n}",
      /dial = degrees;[^]*Pick\(mode\)/,
      "Add a Heat that takes a mode.",
    ],
    [
      "the second overload, however the goal is worded",
      "a.cs#Oven.Heat",
      CSHARP,
      "public void Heat(string mode)\n{\n    Pick(mode);\n}",
      /dial = degrees;[^]*Pick\(mode\)/,
      "Callers should also be able to pass a mode.",
    ],
    [
      "an overload that calls the old one",
      "a.cs",
      CSHARP,
      "public void Heat(double degrees)\n{\n    Heat((int) degrees);\n}",
      /dial = degrees;[^]*Heat\(\(int\)/,
      "Accept fractions.",
    ],
    [
      "a third constructor",
      "a.cs",
      CSHARP,
      "class Oven\n{\n    public Oven(string mode)\n    {\n        Pick(mode);\n    }\n}",
      /^(?=[^]*Heat\(180\))(?=[^]*Heat\(degrees\))[^]*Pick\(mode\)/,
    ],
    [
      "an impl of another trait",
      "a.rs",
      HEX,
      hex("Binary", "Ok(())"),
      `${HEX}\n${hex("Binary", "Ok(())")}`,
      "Implement Binary.",
    ],
    [
      "a twin under a new condition",
      "a.rs",
      CFG,
      "#[cfg(wasm)]\nfn sep() -> char {\n    'c'\n}",
      /'a'[^]*'b'[^]*'c'|^no_code/,
      "Support wasm.",
    ],
    [
      "the second twin, under its own condition",
      "a.rs",
      CFG.split("\n\n")[0] + "\n",
      CFG.split("\n\n")[1]!,
      CFG,
      "Support other systems.",
    ],
  ],
  "replaces": [
    [
      "a lone function whose parameters change",
      "a.cs#Oven.Heat",
      CSHARP,
      "public void Heat(long degrees)\n{\n    dial = degrees;\n}",
      ["Heat(int", "Heat(long"],
    ],
    [
      "a C function, which has no overloads",
      "a.c#f",
      "int f(int a) {\n    return a;\n}\n",
      "int f(char *s) {\n    return g(s);\n}",
      "int f(char *s) {\n    return g(s);\n}\n",
    ],
    [
      "an index operator",
      "a.cc#Row::operator[]",
      "struct Row {\n  int operator[](int i) {\n    return 0;\n  }\n};\n",
      "int operator[](int i) {\n  return i;\n}",
      ["return 0", "return i"],
    ],
    [
      "a method of a nested class, defined outside",
      "a.cc#Net::Node::id",
      "int Net::Node::id() {\n  return 0;\n}\n\nint Net::id() {\n  return 1;\n}\n",
      "int Net::Node::id() {\n  return 2;\n}",
      ["return 0", "return 2"],
    ],
  ],
  "refuses a twin that could be either": [
    ["of two traits", "a.rs#Lamp.fmt", HEX, FMT, REFUSED],
    ["of two conditions", "a.rs#sep", CFG, "fn sep() -> char {\n    'c'\n}", REFUSED],
    ["of two arms of an #if", "a.c", IFDEF, "int nap(int ms) {\n    return rest(ms);\n}", REFUSED],
    ["of two classes", "a.py", SHAPES, "def area(self):\n    return 4", REFUSED],
    ["of two JS classes", "a.js", JS_SHAPES, "area() {\n  return 4;\n}", REFUSED],
    [
      "of two PHP classes",
      "a.php",
      "<?php\nclass A {\n    function f() {\n        return 1;\n    }\n}\nclass B {\n    function f() {\n        return 2;\n    }\n}\n",
      "function f() {\n    return 3;\n}",
      REFUSED,
    ],
  ],
  "keeps": [
    ...["if Lamp::lit(2) {\n        go();\n    }", "Pair {\n        a: Lamp::lit(2)\n    }"].map((
      call,
    ): ReplyCase => [
      `the owner in ${JSON.stringify(call)}`,
      "a.rs",
      "fn run() {\n    go();\n}\n\nimpl Lamp {\n    fn lit(n: u8) {}\n}\n",
      `fn run() {\n    ${call}\n}\n\nimpl Lamp {\n    fn lit(n: u8) {}\n}`,
      ["go();", call],
    ]),
    [
      "the blank lines of a class with one method",
      "a.swift",
      "import Lamps\n\nclass Lamp {\n\n    func lit() {\n        go(1)\n    }\n}\n",
      "class Lamp {\n    func lit() {\n        go(2)\n    }\n}",
      ["1", "2"],
    ],
    ["the twin that a whole file leaves out", "a.rs", CFG, "#[cfg(unix)]\nfn sep() -> char {\n    'c'\n}", [
      "'a'",
      "'c'",
    ]],
    [
      "the twin that the packet does not name",
      "a.rs#Lamp.fmt@LowerHex",
      HEX,
      hex("UpperHex", "Ok(())"),
      /^(no_code|unchanged)/,
    ],
    [
      "the overload that a hunk would take out",
      "a.kt",
      KOTLIN,
      "<<<<<<< SEARCH\n    fun draw(x: Int) {\n        dot(x)\n    }\n=======\n>>>>>>> REPLACE",
      /drops Pen.draw/,
    ],
  ],
});

Deno.test("`remove` frees only the twin that it spells", async () => {
  const outcome = await applyReply(syntax, {
    reply: block("class Disc:\n    pass\n\n\nclass Tile:\n    pass"),
    goal: "Tidy up.",
    remove: [parseTarget("a.py#Tile.area")],
    files: [sourceFile("a.py", SHAPES.replace("Tile:\n", "Tile:\n    side = 1\n\n"))],
  });
  assert.match(outcome.kind === "edited" ? outcome.files[0]!.text : "", /pi \* self\.r[^]*side = 1\n$/);
});

Deno.test("a goal that says `Class.method` does not show the constructor", async () => {
  const filler = Array.from({ length: 60 }, (_, n) => `    int part${n}() {\n        return ${n};\n    }\n`)
    .join("");
  const text =
    `class Bin {\n    Bin() {\n        reset();\n    }\n\n    void fill() {\n        pour();\n    }\n${filler}}\n`;
  const view = await viewFile(syntax, sourceFile("Bin.java", text), {
    goal: "Fix Bin.fill.",
    maxTokens: 2000,
  });
  assert.deepEqual(view.names, ["Bin.fill"]);
});
