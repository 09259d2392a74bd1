import assert from "node:assert/strict";
import { join } from "node:path";
import { confinedRoot } from "../../src/mcp/root.ts";
import { Project } from "../support/project.ts";

const FILES = {
  ".git/hooks/x": "",
  ".agentignore": "secrets/\n",
  "secrets/x": "",
  "src/x": "",
  "../home/code/app/x": "",
  "../home/.config/tool/x": "",
  "../home/.codex/worktrees/a/.git": "gitdir: elsewhere",
  "../home/.git/HEAD": "",
};

const cases: [folder: string, refusal?: RegExp][] = [
  ["repo"],
  ["repo/src"],
  ["home/code/app"],
  ["home/.codex/worktrees/a"],
  ["home", /is the home folder, or above it/],
  ["home/code/..", /is the home folder, or above it/],
  [".", /is the home folder, or above it/],
  ["home/.config/tool", /holds settings, not a project/],
  ["lex", /is among lex's own files/],
  ["repo/.git/hooks", /is kept from the model/],
  ["repo/secrets", /is kept from the model/],
  ["nowhere", /is not a folder/],
];
for (const [folder, refusal] of cases) {
  Deno.test(`confinedRoot() ${refusal ? "refuses" : "takes"} ${folder}`, async () => {
    await using project = await Project.create(FILES);
    const root = confinedRoot(project.root, `${project.folder}/${folder}`, project.env);
    if (refusal) await assert.rejects(root, refusal);
    else assert.equal(await root, join(project.folder, folder));
  });
}

Deno.test("confinedRoot() refuses the home folder by default, and through a link", async () => {
  await using project = await Project.create();
  await Deno.symlink(project.home, project.path("link"), { type: "junction" });
  await assert.rejects(confinedRoot(project.home, undefined, project.env), /home folder/);
  await assert.rejects(confinedRoot(project.root, "link", project.env), /home folder/);
});

Deno.test("confinedRoot() refuses a root from which lex's configuration could be written", async () => {
  await using project = await Project.create();
  const rootWith = (folder: string) =>
    confinedRoot(project.root, ".", { ...project.env, LEX_HOME: project.path(folder) });
  await assert.rejects(rootWith("tools/lex"), /holds lex's own files/);
  assert.equal(await rootWith(".lex/home"), project.root);
});
