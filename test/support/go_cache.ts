import { join } from "node:path";
import { takeSlot } from "../../src/candidate/slot.ts";
import { runProcess } from "../../src/core/process.ts";
import { Project } from "./project.ts";
import { installed } from "./tools/install.ts";

/** Unoptimised code builds and links much sooner. */
const QUICK = { CGO_ENABLED: "0", GOFLAGS: "'-gcflags=all=-N -l -dwarf=false' -ldflags=-w" };

const SEED = {
  "go.mod": "module seed\n\ngo 1.18\n",
  "seed_test.go": 'package seed\n\nimport (\n\t_ "net"\n\t"testing"\n)\n\nfunc TestSeed(*testing.T) {}\n',
};

async function shell(command: string, { root, env }: Project, more = {}) {
  const { code, output } = await runProcess(["sh", "-c", command], { cwd: root, env: { ...env, ...more } });
  if (code !== 0) throw new Error(`${command}\n${output}`);
  return output.trim();
}

/** Spares a project's candidates a build of Go's standard library, which takes longer than all the rest of a test. */
export async function warmGoCache(project: Project): Promise<void> {
  Object.assign(project.env, QUICK);
  const version = await shell("go telemetry off 2>/dev/null; go env GOVERSION", project);
  const BUILT = await installed(`the library of ${version}`, async (GOCACHE) => {
    await using seed = await Project.create(SEED);
    await shell("go telemetry off; go test", seed, { ...QUICK, GOCACHE });
  });
  using slot = await takeSlot(await project.job(), "relocated");
  await shell('cp -R "$BUILT" "$GOCACHE"', project, { BUILT, GOCACHE: join(slot.cache, "go") });
}
