import assert from "node:assert/strict";
import { join } from "node:path";
import { probeSandbox } from "../../../src/candidate/probe.ts";
import { runProcess } from "../../../src/core/process.ts";
import { storeRun } from "../../support/runs.ts";
import { needs } from "../../support/needs.ts";
import { Project } from "../../support/project.ts";
import { needsBubblewrap, needsSandbox } from "../../support/sandbox.ts";
import { CALC, changesTo, judgeFor, RIGHT, UNITTEST, unittestFile } from "../support.ts";

const python = await needs("python3");
const SETTINGS = { ".env": "MODE=live\n", ".env.test": "MODE=test\n" };
const LOAD = 'import calc\nenv = dict(line.strip().split("=") for line in open(".env.test"))';
const GRANT = {
  status: "invalid",
  message: /need MODE from \.env\.test/,
  fix: /lex allow --read .*\.env\.test/,
};

for (const body of ['env["MODE"]', 'self.assertEqual(env.get("MODE"), "test")']) {
  Deno.test(`Judge.baseline() names the emptied file behind ${body}`, python, async () => {
    await using project = await Project.create({
      ...CALC,
      ...SETTINGS,
      "test_calc.py": unittestFile(LOAD, body),
    });
    await using judge = await judgeFor(project, ["calc.py"], { test: [UNITTEST] });
    await assert.rejects(judge.baseline(), GRANT);
  });
}

Deno.test("Judge blames no emptied file for a test that does without it", python, async () => {
  const tests = unittestFile(LOAD, 'env.get("MODE")', "self.assertEqual(calc.add(1, 2), 3)");
  await using project = await Project.create({ ...CALC, ...SETTINGS, "test_calc.py": tests });
  await using judge = await judgeFor(project, ["calc.py"], { test: [UNITTEST] });
  assert.equal((await judge.baseline()).result, "failed");
  assert.equal((await judge.verify(await changesTo(project, { "calc.py": RIGHT }))).status, "verified");
});

Deno.test("Judge.baseline() stops for a Go module that is not downloaded", {
  ignore: needsSandbox.ignore || (await needs("go")).ignore,
}, async () => {
  const sum = "example.invalid/lib v1.0.0";
  const hash = `h1:${"A".repeat(43)}=`;
  await using project = await Project.create({
    "go.mod": `module calc\n\ngo 1.18\n\nrequire ${sum}\n`,
    "calc.go": "package calc\n",
    "calc_test.go": 'package calc\n\nimport _ "example.invalid/lib"\n',
  });
  for (const sums of ["", `${sum} ${hash}\n${sum}/go.mod ${hash}\n`]) {
    await project.write({ "go.sum": sums });
    await using judge = await judgeFor(project, ["calc.go"], { test: ["go test ./..."] });
    await assert.rejects(judge.baseline(), { status: "invalid", fix: /go mod|dependencies are installed/ });
  }
});

/** Runs a script with lex's source, where `folder` is a disk of 4 MB. */
async function onSmallDisk(project: Project, folder: string, script: string) {
  await Deno.mkdir(folder, { recursive: true });
  const { program } = await probeSandbox({ env: project.env });
  const source = JSON.stringify(import.meta.resolve("../../../src/"));
  const start = `const load = (path) => import(${source} + path);
    const job = await (await load("run/open_job.ts")).openJob(
      { cwd: ".", flags: { sandbox: "off" }, env: Deno.env.toObject(), signal: new AbortController().signal, emit() {} });`;
  const { output } = await runProcess([
    ...[program!, "--dev-bind", "/", "/", "--size", "4000000", "--tmpfs", folder],
    ...[
      Deno.execPath(),
      "eval",
      "--config",
      join(import.meta.dirname!, "../../../deno.json"),
      start + script,
    ],
  ], { cwd: project.root, env: project.env });
  return output;
}

Deno.test("a command that fails on a full cache disk stops the run", needsBubblewrap, async () => {
  await using project = await Project.create();
  const output = await onSmallDisk(
    project,
    project.lexHome,
    `
    await using candidate = await (await load("candidate/open.ts")).openCandidate(job);
    console.log((await candidate.run("exit 3")).code);
    await candidate.run("head -c 9000000 /dev/zero > big").catch((error) => console.log(error.message));`,
  );
  assert.match(output, /^3\nThe tests ran out of disk space: lex's cache, .* free\n$/);
});

Deno.test("pruneRuns() works on a full disk, and keeps the totals", needsBubblewrap, async () => {
  await using project = await Project.create();
  const run = await storeRun(project, { "a.txt": "a" });
  await Deno.rename(project.path(".lex"), project.path("saved"));
  const output = await onSmallDisk(
    project,
    project.path(".lex"),
    `
    new Deno.Command("sh", { args: ["-c", "cp -R saved/. .lex; cat /dev/zero > .lex/filler"] }).outputSync();
    const { pruned } = await (await load("run/prune.ts")).pruneRuns(job.root, 0);
    const { tallies } = await (await load("run/cost/tally.ts")).talliesIn(job.root);
    console.log(...pruned, ...tallies.map(({ id }) => id));`,
  );
  assert.equal(output, `${run.id} ${run.id}\n`);
});
