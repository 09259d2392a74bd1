import { join } from "node:path";
import type { Job } from "../core/job.ts";
import { findProgram, runProcess } from "../core/process.ts";
import type { Sandbox } from "./candidate.ts";
import { inspect, readPlainText } from "./plain_files.ts";
import { ISOLATION } from "./sandbox/bubblewrap.ts";
import { landlockProblem, landlockVersion } from "./sandbox/landlock/trial.ts";
import { SANDBOX_EXEC } from "./sandbox/seatbelt.ts";

const PROBE_TIMEOUT_MS = 60_000;
const APPARMOR_SOURCE = "/usr/share/apparmor/extra-profiles/bwrap-userns-restrict";
const APPARMOR_PROFILE = "/etc/apparmor.d/bwrap-userns-restrict";
const INSTALLERS = [
  ["apt-get", "install", "-y"],
  ["dnf", "install", "-y"],
  ["pacman", "-S", "--noconfirm"],
  ["zypper", "install", "-y"],
  ["apk", "add"],
];

export interface SandboxProbe {
  sandbox: Sandbox;
  /** The sandbox's program, by absolute path. */
  program?: string;
  /** With Landlock: the version to use. */
  landlock?: number;
  /** Why there is none; with Landlock, why there is no bubblewrap. */
  problem?: string;
  /** Commands to run once, in order, that would give this machine bubblewrap. */
  cure: string[][];
}

type Machine = Pick<Job, "env"> & Partial<Job>;

const asAdministrator = (argv: string[]): string[] => Deno.uid() === 0 ? argv : ["sudo", ...argv];

const unavailable = (problem: string, cure: string[][] = []): SandboxProbe => ({
  sandbox: "none",
  problem,
  cure: cure.map(asAdministrator),
});

/** The commands that let bubblewrap make namespaces, given a reader of the kernel's settings. */
export function namespaceCure(setting: (name: string) => string, hasProfile: boolean): string[][] {
  if (setting("kernel/apparmor_restrict_unprivileged_userns") === "1") {
    return [
      ...hasProfile ? [] : [["apt-get", "install", "-y", "apparmor-profiles"]],
      ["install", "-m", "644", APPARMOR_SOURCE, APPARMOR_PROFILE],
      ["apparmor_parser", "-r", APPARMOR_PROFILE],
    ];
  }
  if (setting("kernel/unprivileged_userns_clone") === "0") {
    return [["sysctl", "-w", "kernel.unprivileged_userns_clone=1"]];
  }
  return setting("user/max_user_namespaces") === "0"
    ? [["sysctl", "-w", "user.max_user_namespaces=15000"]]
    : [];
}

async function failureOf(argv: string[], signal?: AbortSignal): Promise<string | undefined> {
  const { code, output } = await runProcess(argv, { env: {}, cwd: "/", timeoutMs: PROBE_TIMEOUT_MS, signal });
  return code === 0 ? undefined : output.trim().split("\n")[0] || `exit code ${code}`;
}

async function probeBubblewrap({ env, signal, config }: Machine): Promise<SandboxProbe> {
  const installedBySetup = config && join(config.folders.data, "tools", "bubblewrap", "bin");
  const program = await findProgram("bwrap", { PATH: `${env.PATH}:${installedBySetup}` });
  if (!program) {
    const found = await Promise.all(INSTALLERS.map(([name]) => findProgram(name!, env)));
    const installer = INSTALLERS[found.findIndex(Boolean)];
    return unavailable("bubblewrap is not installed", installer ? [[...installer, "bubblewrap"]] : []);
  }
  const failure = await failureOf([program, ...ISOLATION, "/bin/sh", "-c", ":"], signal);
  if (!failure) return { sandbox: "bubblewrap", program, cure: [] };
  const cure = namespaceCure(
    (name) => readPlainText(`/proc/sys/${name}`).trim(),
    inspect(APPARMOR_SOURCE) !== null,
  );
  // Ubuntu leaves this profile off because it keeps Flatpak's programs from saving files.
  if (cure.flat().includes(APPARMOR_PROFILE) && await findProgram("flatpak", env)) {
    return unavailable("AppArmor blocks bubblewrap, and the profile that would allow it can break Flatpak");
  }
  return unavailable(`bubblewrap cannot start (${failure})`, cure);
}

async function probeLinux(job: Machine): Promise<SandboxProbe> {
  const first = await probeBubblewrap(job);
  if (first.sandbox !== "none") return first;
  const landlock = landlockVersion(job.env);
  const problem = await landlockProblem(landlock, job.signal);
  return problem
    ? { ...first, problem: `${first.problem}, and ${problem}` }
    : { ...first, sandbox: "landlock", landlock };
}

/** Finds the sandbox that works here by starting it, whatever the `sandbox` setting says. */
export async function probeSandbox(job: Machine): Promise<SandboxProbe> {
  if (Deno.build.os === "linux") return await probeLinux(job);
  if (Deno.build.os !== "darwin") {
    return unavailable(
      `lex has no sandbox for ${Deno.build.os === "windows" ? "Windows; WSL2 has one" : Deno.build.os}`,
    );
  }
  const failure = await failureOf(
    [SANDBOX_EXEC, "-p", "(version 1)(allow default)", "/usr/bin/true"],
    job.signal,
  );
  return failure
    ? unavailable(`sandbox-exec cannot start (${failure})`)
    : { sandbox: "sandbox-exec", program: SANDBOX_EXEC, cure: [] };
}
