import assert from "node:assert/strict";
import { join } from "node:path";
import { probeSandbox } from "../../src/candidate/probe.ts";
import { allowancesFor } from "../../src/candidate/sandbox/landlock/allowances.ts";
import { Jail } from "../../src/candidate/sandbox/landlock/jail.ts";
import { proveTestSandbox } from "../../src/setup/doctor/confinement.ts";
import { tryToolchains } from "../../src/setup/doctor/try_toolchains.ts";
import { TOOLCHAINS } from "../../src/setup/toolchains.ts";
import { blameSandbox } from "../../src/verify/obstacles/blame_sandbox.ts";
import { needs } from "../support/needs.ts";
import { Project } from "../support/project.ts";
import { LANDLOCK_KIND } from "../support/sandbox.ts";
import { hostService, outputOf, put, testKinds, useLandlock } from "./fixtures.ts";

const landlock = { kinds: [LANDLOCK_KIND], ignore: LANDLOCK_KIND.ignore };

Deno.test("allowancesFor() goes round what is hidden, and follows no link", landlock, async () => {
  await using project = await Project.create({
    "a/open": "",
    "a/key": "",
    "b/open": "",
    "same": "x",
    "copy": "x",
  });
  await Deno.symlink("a/key", project.path("link"));
  const allowed = allowancesFor([
    { access: "none", path: project.folder },
    { access: "read", path: project.root },
    { access: "none", path: project.path("a/key") },
    { access: "read", path: project.path("same"), from: project.path("copy") },
    { access: "read", path: project.path("copy"), from: project.path("a/open") },
  ]);
  const inside = allowed.filter(([path]) =>
    path.startsWith(project.folder) || project.folder.startsWith(path)
  );
  assert.deepEqual(
    inside.map(([path, right]) => `${right} ${path.slice(project.root.length)}`).sort(),
    ["list ", "read /a/open", "read /b", "read /same"],
  );
});

Deno.test("a Landlock that is too old is no sandbox", landlock, async () => {
  await using project = await Project.create();
  await useLandlock(project, 3);
  const { sandbox, problem } = await probeSandbox(await project.job());
  assert.deepEqual([sandbox, /no namespaces.*Linux 6\.7/.test(problem!)], ["none", true]);
});

Deno.test("doctor proves Landlock, and names what it lacks", landlock, async () => {
  await using project = await Project.create();
  await useLandlock(project, 4);
  const [proof, limits] = [await proveTestSandbox(await project.job())].flat();
  assert.partialDeepStrictEqual([proof, limits], [{ state: "ok" }, { state: "warning" }]);
  assert.match(limits.detail, /bubblewrap cannot start.*Unix sockets/);
});

Deno.test("Java, which ignores TMPDIR, passes its test under Landlock", {
  ignore: landlock.ignore || (await needs("javac")).ignore,
}, async () => {
  await using project = await Project.create();
  await useLandlock(project, LANDLOCK_KIND.landlock);
  const [row] = await tryToolchains(await project.job(), TOOLCHAINS.filter(({ name }) => name === "Java"));
  assert.match(row.detail, /a test passes in the sandbox/);
});

testKinds("has a home to write in", landlock, async (project, open) => {
  await put(join(project.home, ".npmrc"), "fund=false\n_authToken=hunter2\n");
  await using candidate = await open();
  assert.equal(
    await outputOf(candidate, "mkdir ~/.state && cat ~/.npmrc && echo ~"),
    `fund=false\n${project.home}\n`,
  );
});

Deno.test(
  "what runs before Landlock binds gets neither the command's variables nor its folder",
  landlock,
  async () => {
    await using project = await Project.create();
    const { cwd, env } = new Jail(4, [], [], project.folder).launch([":"], project.root, {
      LD_PRELOAD: "./own.so",
    });
    assert.deepEqual([cwd, env.LD_PRELOAD], ["/", undefined]);
  },
);

testKinds("is blamed for what it refuses, with the grant that helps", {
  ...landlock,
  ...await needs("python3"),
}, async (project, open) => {
  await using service = hostService();
  await put(join(project.home, "data.csv"), "");
  await put(join(project.home, ".cargo/kept"), "");
  await using candidate = await open();
  for (
    const [code, fix] of [
      [`import socket; socket.create_connection(("127.0.0.1", ${service.port}))`, `--port ${service.port}`],
      ['import os; open(os.path.expanduser("~/data.csv"))', `--read ${project.home}/data.csv`],
      [`open("${project.home}/.cargo/new", "w")`, `--write ${project.home}/.cargo`],
      ["import multiprocessing; multiprocessing.Lock()", "--write /dev/shm"],
      ["import socket; socket.socket(socket.AF_INET6)", "lex doctor"],
    ]
  ) {
    const { output } = await candidate.run(`python3 -c '${code}'`);
    const blames = await blameSandbox(await project.job(), candidate, { output, tests: code, targets: "" });
    assert.deepEqual(
      blames.map((blame) => blame.fix.includes(fix)),
      [true],
      JSON.stringify([output, blames]),
    );
  }
});
