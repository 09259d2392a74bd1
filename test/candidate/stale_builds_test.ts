import assert from "node:assert/strict";
import { join } from "node:path";
import { openCandidate } from "../../src/candidate/open.ts";
import { walkPlain } from "../../src/candidate/plain_files.ts";
import { needs } from "../support/needs.ts";
import { Project } from "../support/project.ts";
import { CANDIDATE_KINDS } from "../support/sandbox.ts";
import { change, onHost, outputOf, put, testKinds } from "./fixtures.ts";

const python = await needs("python3");
const LONG_AGO = new Date(2020, 0);

testKinds("runs no stale bytecode, whatever the size and time", {
  files: { "value.py": "print(1)\n" },
  ...python,
}, async (project, open) => {
  await Deno.utime(project.path("value.py"), LONG_AGO, LONG_AGO);
  await onHost(project, "python3 -c 'import value' && test -d __pycache__");
  await using candidate = await open();
  for (const number of [2, 3]) {
    await candidate.reset([change("value.py", `print(${number})\n`)]);
    await outputOf(candidate, `touch -t 202001010000 value.py`);
    assert.equal(await outputOf(candidate, "python3 -c 'import value'"), `${number}\n`);
  }
});

testKinds("runs its own code through an editable install kept outside it", {
  files: { "src/value.py": "print(1)\n" },
  ...python,
}, async (project, open) => {
  const environment = join(project.home, "environments", "shop");
  await onHost(
    project,
    `python3 -m venv --without-pip ${environment} && echo "$PWD/src" > "$(echo ${environment}/lib/*/site-packages)/shop.pth"`,
  );
  project.env.PATH = `${environment}/bin:${project.env.PATH}`;
  await using candidate = await open();
  await candidate.reset([change("src/value.py", "print(2)\n")]);
  assert.equal(await outputOf(candidate, "python -c 'import value'"), "2\n");
});

testKinds("runs its own code through absolute links, shims and PATH", {}, async (project, open) => {
  await put(project.path("packages/tool/run"), "#!/bin/sh\necho old\n", 0o755);
  await put(
    project.path("node_modules/.bin/shim"),
    `#!/bin/sh\nexec ${project.path("packages/tool/run")}\n`,
    0o755,
  );
  await Deno.symlink(project.path("packages/tool"), project.path("node_modules/absolute"));
  await Deno.symlink("../../repo/packages/tool", project.path("node_modules/roundabout"));
  project.env.PATH = `${project.path("packages/tool")}:${project.env.PATH}`;
  await using candidate = await open();
  await candidate.reset([change("packages/tool/run", "#!/bin/sh\necho new\n")]);
  assert.equal(
    await outputOf(candidate, "cd node_modules; .bin/shim; absolute/run; roundabout/run; run"),
    "new\n".repeat(4),
  );
});

const main = (word: string) => `fn main() { print!("${word}") }\n`;
const crate = {
  "Cargo.toml": '[package]\nname = "say"\nversion = "0.1.0"\nedition = "2021"\n',
  "src/main.rs": main("original"),
};
const cargo = await needs("cargo");

testKinds("keeps Cargo's build warm, and builds again when a file goes back", {
  files: crate,
  kinds: CANDIDATE_KINDS.slice(0, 2),
  ...cargo,
}, async (project, open) => {
  await put(project.path("target/debug/say"), "#!/bin/sh\necho stale\n", 0o755);
  const say = "cargo build -q && target/debug/say";
  {
    await using candidate = await open();
    await candidate.reset([change("src/main.rs", main("changed"))]);
    assert.equal(await outputOf(candidate, say), "changed");
    await candidate.reset([]);
    assert.equal(await outputOf(candidate, say), "original");
    assert.equal(await outputOf(candidate, `sed -i s/original/edited/ src/main.rs && ${say}`), "edited");
  }
  await using next = await open();
  assert.equal(await outputOf(next, say), "original");
  await next.reset([]);
  assert.doesNotMatch(await outputOf(next, "cargo build"), /Compiling/);
});

Deno.test("an overlay drops its Cargo build when the last one did not close", {
  ignore: CANDIDATE_KINDS[0].ignore,
}, async () => {
  await using project = await Project.create(crate);
  const listTarget = async () => {
    await using candidate = await openCandidate(await project.job({ candidate: "overlay" }));
    return await outputOf(candidate, "ls target; touch target/built");
  };
  assert.deepEqual([await listTarget(), await listTarget()], ["", "built\n"]);
  await Deno.remove(
    join(project.lexHome, [...walkPlain(project.lexHome)].find((path) => path.endsWith("dates-1"))!),
  );
  assert.equal(await listTarget(), "");
});
