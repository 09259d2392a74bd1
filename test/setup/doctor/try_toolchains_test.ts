import assert from "node:assert/strict";
import { join } from "node:path";
import { tryToolchains } from "../../../src/setup/doctor/try_toolchains.ts";
import { type Toolchain, TOOLCHAINS } from "../../../src/setup/toolchains.ts";
import { put } from "../../candidate/fixtures.ts";
import { needs } from "../../support/needs.ts";
import { Project } from "../../support/project.ts";
import { needsSandbox } from "../../support/sandbox.ts";

// Go is left to the end-to-end test of a Go module: with an empty cache it would compile its standard library here.
for (const toolchain of TOOLCHAINS.filter(({ name }) => name !== "Go")) {
  Deno.test(
    `tryToolchains() passes a real test with ${toolchain.name}`,
    await needs(toolchain.programs[0]!),
    async () => {
      await using project = await Project.create();
      const [row] = await tryToolchains(await project.job(), [toolchain]);
      assert.match(row!.detail, new RegExp(`^${toolchain.name} \\d.*: a test passes`));
      assert.deepEqual(await project.snapshot(project.lexHome), {});
    },
  );
}

const running = (command: string, program = "echo"): Toolchain => (
  { name: "Tool", programs: [program], versionFlag: "1.2", files: { a: "" }, test: () => command }
);

Deno.test(
  "tryToolchains() tells a gap in the sandbox from a broken or absent toolchain",
  needsSandbox,
  async () => {
    await using project = await Project.create();
    const settings = join(project.home, "tool", "settings");
    await put(settings, "");
    const toolchains = [
      running(`cat ${settings}`),
      running("echo fatal: no linker; exit 1"),
      running(":", "absent"),
    ];
    const [gap, broken, ...rest] = await tryToolchains(await project.job(), toolchains);
    assert.match(`${gap!.state} ${gap!.detail}`, /^warning Tool 1\.2: a test fails only in the sandbox/);
    assert.ok(gap!.fix!.endsWith(`lex allow --read ${settings}`), gap!.fix);
    assert.match(broken!.detail, /fails even without lex: fatal: no linker$/);
    assert.deepEqual(rest, []);

    const grants = { [project.root]: { ports: [], env: [], read: [settings], write: [] } };
    const [granted] = await tryToolchains(await project.job({ grants }), toolchains.slice(0, 1));
    assert.equal(granted!.state, "ok");
  },
);
