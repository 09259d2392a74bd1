import { probeSandbox, type SandboxProbe } from "../../candidate/probe.ts";
import { landlockLacks } from "../../candidate/sandbox/landlock/trial.ts";
import { invalid, messageOf } from "../../core/errors.ts";
import { removeAll } from "../../core/files.ts";
import type { Job } from "../../core/job.ts";
import { shellQuote } from "../../core/platform.ts";
import { runAttached } from "../../core/process.ts";
import type { Option } from "../asker.ts";
import { condaInstall, findConda, runInstaller } from "../conda.ts";
import { type Finding, finding } from "../finding.ts";
import { readFootprint, remember, toolFolder, updateFootprint } from "../footprint.ts";
import type { SetupOptions } from "./options.ts";

/** Installing bubblewrap can be what shows that AppArmor blocks it. */
const MAX_CURES = 2;

const WITHOUT_SANDBOX: Option<"review" | "unconfined">[] = [
  { value: "review", label: "Stop for review", hint: "read each draft, then `lex verify RUN --reviewed`" },
  { value: "unconfined", label: "Run tests unconfined", hint: "the model's code runs with your rights" },
];

const commandLines = ({ cure }: SandboxProbe): string[] =>
  cure.map((argv) => argv.map((word) => shellQuote(word)).join(" "));

export const SANDBOX_OFF = finding(
  "sandbox",
  "warning",
  "off: tests run unconfined",
  "`lex config set sandbox on` undoes that.",
);

const cureText = (probe: SandboxProbe): string =>
  probe.cure.length > 0 ? `Run once: ${commandLines(probe).join(" && ")}. ` : "";

/** What the user should know when Landlock stands in for bubblewrap. */
export const landlockLimits = (probe: SandboxProbe): Finding =>
  finding(
    "sandbox",
    "warning",
    `Landlock is used, because ${probe.problem}. Under it, tests cannot use ${
      landlockLacks(probe.landlock!).join(", ")
    }`,
    `${cureText(probe)}With bubblewrap they can.`,
  );

/** Why this machine has no sandbox, and what the user can do about it. */
export function withoutSandbox(probe: SandboxProbe): Finding {
  const wsl = Deno.build.os === "windows" ? "Run lex inside WSL2 for a sandbox. " : "";
  const meanwhile =
    "Without one, runs stop for you to review each draft; `lex config set sandbox off` runs their tests unconfined.";
  return finding("sandbox", "warning", probe.problem ?? "none works here", cureText(probe) + wsl + meanwhile);
}

async function runAsRoot(job: Job, argv: string[], onTerminal?: boolean): Promise<void> {
  if (!onTerminal) return await runInstaller(job, argv);
  if (await runAttached(argv, { env: job.env }) !== 0) {
    throw invalid(`\`${argv.join(" ")}\` failed`, "See above.");
  }
}

/** A cure that fails is no reason to stop: there may be another. */
async function attempt(job: Job, cure: () => Promise<void>): Promise<SandboxProbe> {
  try {
    await cure();
  } catch (error) {
    job.signal.throwIfAborted();
    job.emit({ type: "warning", message: messageOf(error) });
  }
  return await probeSandbox(job);
}

async function cureWithRoot(job: Job, probe: SandboxProbe, options: SetupOptions): Promise<SandboxProbe> {
  for (let round = 0; round < MAX_CURES && probe.cure.length > 0; round++) {
    const { problem, cure } = probe;
    const lack = probe.landlock ? "Only the fallback sandbox, Landlock, works" : "Tests cannot be confined";
    const shown = commandLines(probe).map((line) => `\n  ${line}`).join("");
    job.emit({
      type: "setup_step",
      message: `${lack}: ${problem}. To fix that, run as root:${shown}`,
    });
    if (!await options.asker.agreeToRoot("Run that now?")) break;
    probe = await attempt(job, async () => {
      for (const argv of cure) await runAsRoot(job, argv, options.onTerminal);
    });
    if (probe.problem === problem) break;
  }
  return probe;
}

async function cureWithoutRoot(
  job: Job,
  probe: SandboxProbe,
  { asker }: SetupOptions,
): Promise<SandboxProbe> {
  const conda = probe.problem?.includes("not installed") && await findConda(job.env);
  const folder = toolFolder(job.config.folders, "bubblewrap");
  if (!conda || !await asker.agree(`Install bubblewrap without root, into ${folder}?`)) return probe;
  job.emit({ type: "setup_step", message: "Installing bubblewrap from conda-forge, without root" });
  const after = await attempt(job, () => condaInstall(job, conda, "bubblewrap", folder));
  if (after.sandbox === "bubblewrap") return after;
  // AppArmor's profile covers only the system's copy, so that is the one to install.
  await removeAll(folder);
  return probe;
}

/** Tries the sandbox and offers to cure it. Where none works, asks once what runs should do. */
export async function sandboxStep(job: Job, options: SetupOptions): Promise<Finding> {
  const { asker, dryRun } = options;
  const { folders, settings } = job.config;
  if (settings.sandbox === "off") {
    if (options.withoutSandbox !== "review") return SANDBOX_OFF;
    if (!dryRun) await remember(job, "sandbox", "on");
  }
  let probe = await probeSandbox(job);
  if (!dryRun) probe = await cureWithoutRoot(job, await cureWithRoot(job, probe, options), options);
  if (probe.landlock) return landlockLimits(probe);
  if (probe.sandbox !== "none") return finding("sandbox", "ok", probe.sandbox);
  const none = withoutSandbox(probe);
  if (dryRun) return none;

  const question = `${none.detail}. What should a run do with the model's code?`;
  const asked = (await readFootprint(folders)).reviewChosen;
  const choice = options.withoutSandbox ??
    (asked ? undefined : await asker.choose(question, WITHOUT_SANDBOX));
  if (choice === "review") await updateFootprint(folders, (footprint) => footprint.reviewChosen = true);
  if (choice !== "unconfined") return none;
  await remember(job, "sandbox", "off");
  return SANDBOX_OFF;
}
