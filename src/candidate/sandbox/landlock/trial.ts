import { join } from "node:path";
import { scratchFolder } from "../../../core/files.ts";
import type { Env } from "../../../core/platform.ts";
import { runProcess, shellArgv } from "../../../core/process.ts";
import { Jail } from "./jail.ts";
import { syscall } from "./kernel.ts";
import { LANDLOCK_SINCE } from "./plan.ts";

const TIMEOUT_MS = 60_000;
const ASK_VERSION = 1;
/** Prints what did not go as it should. */
const TRIES = `
  : > own && chmod 700 own || echo "a command cannot change its own files"
  (: < ../kept) && echo "a hidden file can be read"
  (: > ../new) && echo "a file can be written outside"
  chmod 700 ../kept && echo "a file outside can be changed"
  kill -0 $PPID && echo "a process outside can be signalled"
  echo tried`;

/** A trial costs as much as a command, and one run opens many candidates. */
const provenVersions = new Set<number>();

/** This kernel's version of Landlock, or 0. `LEX_LANDLOCK` lowers it. */
export function landlockVersion(env: Env): number {
  const ceiling = env.LEX_LANDLOCK ? Number(env.LEX_LANDLOCK) || 0 : Infinity;
  return ceiling && Math.max(0, Math.min(ceiling, syscall("landlock_create_ruleset", 0, 0, ASK_VERSION)));
}

/** Why Landlock cannot count as a sandbox here, found by trying it on a folder of lex's own. */
export async function landlockProblem(version: number, signal?: AbortSignal): Promise<string | undefined> {
  if (version === 0) return "Landlock is off";
  if (version < LANDLOCK_SINCE.ports) return "Landlock needs Linux 6.7 or later";
  if (provenVersions.has(version)) return undefined;
  await using scratch = await scratchFolder("landlock");
  const folder = await Deno.realPath(scratch.path);
  const own = join(folder, "candidate");
  await Deno.mkdir(own);
  await Deno.writeTextFile(join(folder, "kept"), "");
  const jail = new Jail(
    version,
    [{ access: "none", path: folder }, { access: "write", path: own }],
    [],
    folder,
  );
  const { argv, ...where } = jail.launch(shellArgv(TRIES), own, { PATH: Deno.env.get("PATH") });
  const { stdout, output } = await runProcess(argv, { ...where, timeoutMs: TIMEOUT_MS, signal });
  if (stdout === "tried\n") return void provenVersions.add(version);
  return `Landlock does not work (${(stdout || output).trim().split("\n")[0]})`;
}

/** What tests cannot do under this version of Landlock, and can under bubblewrap. */
export const landlockLacks = (version: number): string[] => [
  ...version < LANDLOCK_SINCE.unixSockets ? ["Unix sockets"] : [],
  "IPv6",
  "UDP",
  "terminals",
  "/tmp in place of TMPDIR",
  "/dev/shm, which Python's multiprocessing needs",
];
