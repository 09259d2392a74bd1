import assert from "node:assert/strict";
import { join } from "node:path";
import { isLexerCall } from "../../src/cli/lexer.ts";
import { findProgram, runProcess } from "../../src/core/process.ts";
import { needs } from "../support/needs.ts";
import { putOnPath } from "../support/on_path.ts";
import { Project } from "../support/project.ts";

const calls: [string, boolean][] = [
  ["-t scan.l", true],
  ["scan.l", true],
  ["-nt", true],
  ["--stdout", true],
  ["-o scan.c src/scan.ll", true],
  ["exec --goal x --file scan.l", false],
  ["--json exec scan.l", false],
  ["agent fix scan.l", false],
  ["--version", false],
  ["-h", false],
];
for (const [line, want] of calls) {
  Deno.test(`\`lex ${line}\` is ${want ? "" : "not "}for the lexer`, () => {
    assert.equal(isLexerCall(line.split(" "), () => true), want);
  });
}

const SCANNER = '%option noyywrap\n%%\n[0-9]+ printf("N");\n%%\nint main(void) { return yylex(); }\n';
const posix = { ignore: Deno.build.os === "windows" };
const withTools = { ignore: posix.ignore || (await needs("make", "flex", "cc")).ignore };

Deno.test("make builds a scanner with lex first on PATH", withTools, async () => {
  await using project = await Project.create({ "scan.l": SCANNER });
  await putOnPath(project);
  const options = { env: project.env, cwd: project.root };
  const made = await runProcess(["make", "scan"], options);
  assert.equal(made.code, 0, made.output);
  assert.match(made.stdout, /^lex +-t scan\.l/m);
  assert.equal((await runProcess([project.path("scan")], { ...options, input: "a12b" })).stdout, "aNb");
});

Deno.test("a scanner on stdin passes two copies of lex, and reaches flex", withTools, async () => {
  await using project = await Project.create({ "scan.l": SCANNER });
  await Deno.symlink((await findProgram("flex", project.env))!, join(project.home, "flex"));
  project.env.PATH = project.home;
  await putOnPath(project, "first");
  await putOnPath(project, "second");
  await runProcess(["/bin/sh", "-c", "lex < scan.l"], { env: project.env, cwd: project.root });
  assert.match(await project.read("lex.yy.c"), /printf\("N"\)/);
});

Deno.test("with no lexer to hand over to, lex fails and prints nothing on stdout", posix, async () => {
  await using project = await Project.create({ "scan.l": SCANNER });
  project.env.PATH = project.home;
  const { code, stdout, stderr } = await project.lex("-t", "scan.l");
  assert.deepEqual({ code, stdout }, { code: 127, stdout: "" });
  assert.match(stderr, /Install flex/);
});
