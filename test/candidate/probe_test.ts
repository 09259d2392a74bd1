import assert from "node:assert/strict";
import { join } from "node:path";
import { openCandidate } from "../../src/candidate/open.ts";
import { namespaceCure, probeSandbox } from "../../src/candidate/probe.ts";
import { Project } from "../support/project.ts";
import { put } from "./fixtures.ts";

const onLinux = { ignore: Deno.build.os !== "linux" };

Deno.test("probeSandbox() names what is missing, and the command that installs it", onLinux, async () => {
  await using project = await Project.create();
  await put(join(project.folder, "bin/dnf"), "", 0o755);
  project.env.PATH = join(project.folder, "bin");
  const { sandbox, problem, cure } = await probeSandbox(await project.job());
  assert.deepEqual([sandbox, problem], ["none", "bubblewrap is not installed, and Landlock is off"]);
  assert.deepEqual(cure.map((argv) => argv.slice(-4)), [["dnf", "install", "-y", "bubblewrap"]]);
  await using candidate = await openCandidate(await project.job());
  assert.deepEqual([candidate.kind, candidate.sandbox], ["relocated", "none"]);
});

Deno.test(
  "probeSandbox() finds the bubblewrap that setup installed, and reports its refusal",
  onLinux,
  async () => {
    await using project = await Project.create();
    await put(
      join(project.lexHome, "tools/bubblewrap/bin/bwrap"),
      "#!/bin/sh\necho 'bwrap: no namespaces' >&2; exit 1\n",
      0o755,
    );
    project.env.PATH = project.home;
    assert.equal(
      (await probeSandbox(await project.job())).problem,
      "bubblewrap cannot start (bwrap: no namespaces), and Landlock is off",
    );
  },
);

for (
  const [setting, value, programs] of [
    ["kernel/apparmor_restrict_unprivileged_userns", "1", ["apt-get", "install", "apparmor_parser"]],
    ["kernel/unprivileged_userns_clone", "0", ["sysctl"]],
    ["user/max_user_namespaces", "0", ["sysctl"]],
    ["user/max_user_namespaces", "100", []],
  ] as const
) {
  Deno.test(`namespaceCure() when ${setting} is ${value}`, () => {
    assert.deepEqual(
      namespaceCure((name) => name === setting ? value : "", false).map(([program]) => program),
      programs,
    );
  });
}
