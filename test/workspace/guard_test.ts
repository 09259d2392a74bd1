import assert from "node:assert/strict";
import { nameProblem, PathGuard } from "../../src/workspace/guard.ts";
import { listFiles } from "../../src/workspace/list.ts";
import { Project } from "../support/project.ts";

Deno.test("PathGuard.resolve()", { ignore: Deno.build.os === "windows" }, async (t) => {
  await using project = await Project.create({
    "src/a.py": "",
    ".git/config": "",
    "private/key": "",
    ".agentignore": "private/\n*.pem\n",
  });
  const links = {
    alias: "src",
    out: "../home",
    dangling: "../home/new",
    hooks: ".git",
    peek: "private/key",
    loop: "loop",
  };
  for (const [name, target] of Object.entries(links)) await Deno.symlink(target, project.path(name));
  const guard = await PathGuard.open(project.root);

  const allowed = [
    ["./src/a.py", "src/a.py"],
    ["src\\a.py", "src/a.py"],
    [project.path("src/a.py"), "src/a.py"],
    ["alias/new/b.py", "src/new/b.py"],
    ["..a/.gitignore", "..a/.gitignore"],
    ["src/..", "."],
  ];
  for (const [path, want] of allowed) {
    await t.step(`allows ${want}`, async () => assert.equal(await guard.resolve(path), want));
  }

  const refused = [
    ["../x", /outside/],
    [project.home, /outside/],
    ["out/x", /outside/],
    ["dangling", /outside/],
    [".git/config", /inside \.git/],
    ["sub/.GIT/hooks/x", /inside \.git/],
    ["hooks/x", /inside \.git/],
    [".lex/runs/x", /inside \.lex/],
    ["private/key", /agentignore/],
    ["peek", /agentignore/],
    ["src/a.pem", /agentignore/],
    ["loop", /loop/],
    ["a\nb", /control/],
  ];
  for (const [path, message] of refused) {
    await t.step(
      `refuses ${message}`,
      () => assert.rejects(guard.resolve(path), { status: "invalid", message }),
    );
  }

  await t.step("writes only what is listed", async () => {
    assert.equal(await guard.resolveForWrite("alias/a.py", ["src/a.py"]), "src/a.py");
    await assert.rejects(guard.resolveForWrite("src/b.py", ["src/a.py"]), /may not be changed/);
    await assert.rejects(guard.resolveForWrite(".agentignore"), /own limits/);
  });
});

Deno.test("nameProblem() knows Windows' reserved names, on Windows alone", () => {
  for (const name of ["nul", "COM1.txt", "a:stream", "dot."]) {
    assert.ok(nameProblem(name, "windows"), name);
    assert.equal(nameProblem(name, "linux"), undefined);
  }
});

Deno.test("listFiles() follows nested .gitignore files without git", async () => {
  await using project = await Project.create({
    ".gitignore": "*.log\nbuild/\n",
    "a.log": "",
    "build/x": "",
    "node_modules/m/i.js": "",
    "sub/.gitignore": "!keep.log\n/local\n",
    "sub/keep.log": "",
    "sub/local": "",
    "local": "",
  });
  const files = await Array.fromAsync(listFiles(await PathGuard.open(project.root)));
  assert.deepEqual(files, [".gitignore", "local", "sub/.gitignore", "sub/keep.log"]);
});

const GIT = { HEAD: "", "objects/info/packs": "", "info/exclude": "*.local\nnotes/\n" };
const gitAt = (folder: string) =>
  Object.fromEntries(Object.entries(GIT).map(([path, text]) => [`${folder}/${path}`, text]));
const checkouts = {
  "a repository": gitAt(".git"),
  "a linked worktree": {
    ...gitAt("../main/.git"),
    ".git": "gitdir: ../main/.git/worktrees/a\n",
    "../main/.git/worktrees/a/HEAD": "",
    "../main/.git/worktrees/a/commondir": "../..\n",
  },
};
for (const [name, git] of Object.entries(checkouts)) {
  Deno.test(`listFiles() follows info/exclude in ${name}, unless a .gitignore overrules it`, async () => {
    const files = { ".gitignore": "!kept.local\n", "kept.local": "", "notes/a": "", "sub/a.local": "" };
    await using project = await Project.create({ ...git, ...files });
    const listed = await Array.fromAsync(listFiles(await PathGuard.open(project.root)));
    assert.deepEqual(listed, [".gitignore", "kept.local"]);
  });
}
