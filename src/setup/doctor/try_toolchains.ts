import { join } from "node:path";
import { grantsFor } from "../../candidate/grants.ts";
import { openCandidate } from "../../candidate/open.ts";
import { removeTree } from "../../candidate/plain_files.ts";
import { scratchFolder, writeAtomically } from "../../core/files.ts";
import type { Job } from "../../core/job.ts";
import { type ProcessResult, runProcess, shellArgv } from "../../core/process.ts";
import { clip } from "../../core/text.ts";
import { formatDuration } from "../../core/units.ts";
import { blameSandbox } from "../../verify/obstacles/blame_sandbox.ts";
import { type Finding, finding, findingsOf } from "../finding.ts";
import { findToolchain, type Toolchain, TOOLCHAINS } from "../toolchains.ts";

const ROW = "toolchains";
const TEST_TIMEOUT_MS = 180_000;

function reasonOf({ output, timedOut, code }: ProcessResult): string {
  if (timedOut) return "it did not end";
  const lines = output.split("\n").map((line) => line.trim()).filter(Boolean);
  return clip(
    lines.find((line) => /error|exception|fatal/i.test(line)) ?? lines.at(-1) ?? `exit ${code}`,
    200,
  );
}

/** The job in a repository of its own, with the grants of the user's, and a cache that goes with `folder`. */
function jobIn(job: Job, folder: string): Job {
  const root = join(folder, "tiny");
  const { settings, folders } = job.config;
  const config = {
    ...job.config,
    settings: { ...settings, grants: { [root]: grantsFor(job) } },
    folders: { ...folders, cache: join(folder, "cache") },
  };
  return { ...job, root, config };
}

async function tryToolchain(usersJob: Job, toolchain: Toolchain): Promise<Finding[]> {
  const found = await findToolchain(usersJob, toolchain);
  if (!found) return [];
  const name = `${toolchain.name} ${found.version}`.trim();
  usersJob.emit({ type: "setup_step", message: `Running a tiny test with ${name}` });
  using cleanup = new DisposableStack();
  const job = jobIn(usersJob, cleanup.adopt((await scratchFolder("doctor")).path, removeTree));
  for (const [path, text] of Object.entries(toolchain.files)) {
    await writeAtomically(join(job.root, path), text);
  }

  const command = toolchain.test(found.program);
  await using candidate = await openCandidate(job);
  const where = candidate.sandbox === "none" ? "lex's copy of a repository" : "the sandbox";
  const inside = await candidate.run(command, { timeoutMs: TEST_TIMEOUT_MS });
  if (inside.code === 0) return [finding(ROW, "ok", `${name}: a test passes in ${where}`)];

  if (inside.timedOut) {
    const detail = `${name}: a test did not end in ${formatDuration(inside.seconds)}`;
    return [finding(ROW, "warning", detail, "If this machine is busy, try again later.")];
  }

  // The test is lex's own, so it may run as the user would run it.
  const options = { cwd: job.root, env: job.env, signal: job.signal, timeoutMs: TEST_TIMEOUT_MS };
  const outside = await runProcess(shellArgv(command), options);
  if (outside.code !== 0) {
    const detail = `${name}: a test fails even without lex: ${reasonOf(outside)}`;
    return [finding(ROW, "warning", detail, "Mend that installation, if your projects use it.")];
  }
  const [blame] = await blameSandbox(job, candidate, {
    output: inside.output,
    tests: "",
    failingCode: "",
    targets: "",
  });
  const fix = blame
    ? `${blame.cause}. ${blame.fix}`
    : "If it needs a folder or a variable of yours, grant that with `lex allow`. Otherwise, please report this.";
  return [finding(ROW, "warning", `${name}: a test fails only in ${where}: ${reasonOf(inside)}`, fix)];
}

/** Runs one tiny test with each toolchain that this machine has, as a task's tests would run. */
export async function tryToolchains(job: Job, toolchains = TOOLCHAINS): Promise<Finding[]> {
  const rows = await Promise.all(toolchains.map((each) => findingsOf(ROW, () => tryToolchain(job, each))));
  const none = finding(ROW, "skipped", `found none of ${toolchains.map(({ name }) => name).join(", ")}`);
  return rows.flat().length > 0 ? rows.flat() : [none];
}
