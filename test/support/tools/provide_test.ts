import assert from "node:assert/strict";
import { join } from "node:path";
import { writeAtomically } from "../../../src/core/files.ts";
import { runProcess } from "../../../src/core/process.ts";
import { Project } from "../project.ts";

Deno.test("a program on PATH counts only if it works", { ignore: Deno.build.os === "windows" }, async () => {
  await using project = await Project.create();
  const scripts = { sound: "exit 0", broken: "exit 1", homebound: 'test -f "$HOME/toolchain"' };
  for (const [name, body] of Object.entries(scripts)) {
    await writeAtomically(project.path(name), `#!/bin/sh\n${body}\n`, 0o755);
  }
  await Deno.writeTextFile(join(project.home, "toolchain"), "");
  // In a process of its own, since all test files share one PATH.
  const script = `import { provide } from "${import.meta.resolve("./provide.ts")}";
    console.log((await Promise.all(Deno.args.map(provide))).join())`;
  const { output } = await runProcess([Deno.execPath(), "eval", script, ...Object.keys(scripts), "absent"], {
    env: { ...project.env, PATH: `${project.root}:${project.env.PATH}` },
    cwd: import.meta.dirname,
  });
  assert.equal(output.trim(), "true,false,false,false");
});
