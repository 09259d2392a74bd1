import assert from "node:assert/strict";
import { below, respell } from "../../src/candidate/paths.ts";
import { editableFolders, moveLink, moveVariables, namesRoot } from "../../src/candidate/tree/relocate.ts";

const linux = { root: "/code/app", mirror: "/cache/1/app", os: "linux" } as const;
const windows = { root: "C:\\code\\app", mirror: "D:\\cache\\app", os: "windows" } as const;

for (
  const [move, text, want] of [
    [linux, "at /code/app/a.py:3, in /code/app.", "at /cache/1/app/a.py:3, in /cache/1/app."],
    [linux, "file:///code/app/a.ts", "file:///cache/1/app/a.ts"],
    [
      linux,
      "/code/app2 /code/app-old /code/app.bak /my/code/app",
      "/code/app2 /code/app-old /code/app.bak /my/code/app",
    ],
    [
      { ...linux, mirror: "/code/app/$&/app" },
      "/code/app/a /code/app/$&/app/b",
      "/code/app/$&/app/a /code/app/$&/app/b",
    ],
    [windows, "c:\\Code\\app\\a.py", "D:\\cache\\app\\a.py"],
    [windows, "file:///C:/code/app/a.ts", "file:///D:/cache/app/a.ts"],
    [windows, "'C:\\\\code\\\\app\\\\src'", "'D:\\\\cache\\\\app\\\\src'"],
  ] as const
) {
  Deno.test(`respell() ${text}`, () => assert.equal(respell(text, move.root, move.mirror, move.os), want));
}

for (
  const [move, target, want] of [
    [linux, "../packages/a", "../packages/a"],
    [linux, "/code/app/packages/a", "/cache/1/app/packages/a"],
    [linux, "../../../code/app/packages/a", "/cache/1/app/packages/a"],
    [linux, "../../common", "/code/common"],
    [windows, "\\\\?\\c:\\code\\app\\packages\\a", "D:\\cache\\app\\packages\\a"],
    [windows, "..\\packages\\a", "D:\\cache\\app\\packages\\a"],
    [windows, "E:\\store\\a", "E:\\store\\a"],
  ] as const
) {
  Deno.test(`moveLink() to ${target}`, () => assert.equal(moveLink(move, "node_modules/a", target), want));
}

Deno.test("below() minds drives, case and names that only start alike", () => {
  const ways = [
    "c:\\CODE\\app\\a\\b",
    "C:\\code\\app",
    "C:\\code\\app2",
    "D:\\code\\app\\a",
    "C:\\code\\app\\..a",
  ];
  assert.deepEqual(ways.map((path) => below(windows.root, path, "windows")), [
    "a/b",
    "",
    undefined,
    undefined,
    "..a",
  ]);
});

Deno.test("editableFolders() reads each installer's form", () => {
  assert.deepEqual(editableFolders("a.pth", "import site\r\n/code/app/src\n", "linux"), ["/code/app/src"]);
  const finder = String
    .raw`MAPPING: dict[str, str] = {'shop': 'C:\\app\\shop', 'ns.part': 'C:\\app\\lib\\ns\\part'}`;
  assert.deepEqual(editableFolders("__editable___shop_finder.py", finder, "windows"), [
    "C:\\app",
    "C:\\app\\lib",
  ]);
});

Deno.test("namesRoot() picks launchers and editable installs, and no source", () => {
  const site = ".venv/lib/python3.12/site-packages";
  const picked = [
    ".venv/bin/pytest",
    ".venv/Scripts/activate.bat",
    `${site}/a.pth`,
    `${site}/__editable___a_finder.py`,
    "a/node_modules/.bin/tsc",
  ];
  const paths = [...picked, `${site}/six.py`, "bin/tool", "src/a.pth"];
  assert.deepEqual(paths.filter((path) => namesRoot(path, [".venv"])), picked);
});

Deno.test("moveVariables() moves Windows' search paths", () => {
  const env = { Path: "C:\\code\\app\\.venv\\Scripts;C:\\Windows", PYTHONPATH: "C:\\code\\app\\src" };
  assert.deepEqual(moveVariables(windows, env, []), {
    Path: "D:\\cache\\app\\.venv\\Scripts;C:\\Windows",
    PYTHONPATH: "D:\\cache\\app\\src",
  });
});
