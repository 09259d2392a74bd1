import { join } from "node:path";
import type { Job } from "../../core/job.ts";
import { type Env, homeFolder } from "../../core/platform.ts";
import { commandEnvironment, GIT_CONFIG, javaVariables, OFFLINE } from "../environment.ts";
import { grantsFor } from "../grants.ts";
import { emptyFolder, realPath, writePlain } from "../plain_files.ts";
import type { SandboxProbe } from "../probe.ts";
import type { Slot } from "../slot.ts";
import type { Survey } from "../survey.ts";
import type { Tree } from "../tree/tree.ts";
import { bubblewrapArguments } from "./bubblewrap.ts";
import { hostPorts } from "./host_ports.ts";
import { hostRules, overlayProblem, socketRules } from "./host_rules.ts";
import { lendHome } from "./landlock/home.ts";
import { Jail } from "./landlock/jail.ts";
import { INSIDE, type Rule } from "./rules.ts";
import { type Loopback, seatbeltProfile, seatbeltVariables } from "./seatbelt.ts";
import { userCaches } from "./toolchains.ts";

/** Ends the process group within a second of lex's death, as bubblewrap does at once. */
const WATCHDOG =
  '(while kill -0 $PPID; do sleep 1; done; kill -KILL 0) </dev/null >/dev/null 2>&1 & exec "$@"';

const PORTS_UNKNOWN = "This Mac does not list the ports that are in use, so the sandbox closes them all. " +
  "A test that starts a server needs `lex allow --port N`.";

export interface Launch {
  argv: string[];
  cwd: string;
  /** In place of the command's own. */
  env?: Env;
}

/** Turns a command into the one that runs it confined, for one state of a candidate. */
export class Launcher {
  readonly env: Env;
  readonly #rules: Rule[] = [];
  readonly jail: Jail | undefined;

  /** Empties the temp folder. */
  constructor(
    private readonly job: Job,
    private readonly probe: SandboxProbe,
    private readonly tree: Tree,
    slot: Slot,
    survey: Survey,
  ) {
    const [temp, standIns] = [join(slot.scratch, "tmp"), join(slot.scratch, "stand-ins")];
    [temp, standIns].forEach(emptyFolder);
    writePlain(temp, GIT_CONFIG.name, new TextEncoder().encode(GIT_CONFIG.text));
    const mounts = probe.sandbox === "bubblewrap";
    const scratch = mounts ? { temp: "/tmp", cache: `${INSIDE}/cache` } : { temp, cache: slot.cache };
    const overlays = tree.kind === "overlay";
    const goCache = overlays ? warmGoCache(job, slot, survey) : undefined;
    const seen = mounts ? scratch : { ...scratch, temp: slot.shortWayTo(temp) };
    const host = probe.sandbox === "none" ? [] : hostRules(job, survey, { overlays, folder: standIns });
    const home = join(slot.scratch, "home");
    this.env = commandEnvironment(job, seen, {
      ...probe.landlock && { ...lendHome(home, host, job.env), ...javaVariables(seen.temp) },
      ...probe.sandbox === "sandbox-exec" && seatbeltVariables(seen),
      ...probe.sandbox !== "none" && OFFLINE,
      ...goCache && { GOCACHE: goCache.path },
      ...tree.redirect(job.env),
    });
    if (probe.sandbox === "none") return;
    this.#rules = [
      ...host,
      { access: "write", path: scratch.temp, from: temp },
      ...seen.temp === scratch.temp ? [] : [{ access: "link" as const, path: seen.temp, to: temp }],
      { access: "write", path: scratch.cache, from: slot.cache },
      ...goCache ? [goCache] : [],
      ...tree.rules(),
    ];
    if (!probe.landlock) return;
    const lent: Rule[] = [{ access: "write", path: home }, { access: "read", path: standIns }];
    this.jail = new Jail(probe.landlock, [...this.#rules, ...lent], grantsFor(job).ports, slot.scratch);
  }

  /** `cwd` starts at the root. `extra` rules apply to this command alone. */
  async launch(argv: readonly string[], cwd = ".", extra: readonly Rule[] = []): Promise<Launch> {
    const { sandbox, program } = this.probe;
    const folder = join(this.tree.path, cwd);
    if (sandbox === "bubblewrap") {
      const rules = [...socketRules(this.job), ...this.#rules, ...extra];
      return { argv: [program!, ...bubblewrapArguments(rules, folder), ...argv], cwd: "/" };
    }
    if (this.jail) return this.jail.launch(argv, folder, this.env);
    if (Deno.build.os === "windows") return { argv: [...argv], cwd: folder };
    const confine = sandbox === "none"
      ? []
      : [program!, "-p", seatbeltProfile(this.#rules, await (this.#loopback ??= this.#listPorts()))];
    return { argv: ["/bin/sh", "-c", WATCHDOG, "sh", ...confine, ...argv], cwd: folder };
  }

  /** Listed once, before any command runs, so that the candidate's own servers are never among them. */
  #loopback: Promise<Loopback> | undefined;

  async #listPorts(): Promise<Loopback> {
    const inUse = await hostPorts();
    if (!inUse) this.job.emit({ type: "warning", message: PORTS_UNKNOWN });
    return { inUse, granted: grantsFor(this.job).ports };
  }
}

/** Go's cache is keyed by content, so lex's own can lie over the user's, and the first build is already warm. */
function warmGoCache(job: Job, slot: Slot, survey: Survey): Rule | undefined {
  const home = homeFolder(job.env);
  if (!home || !survey.manifests.some((path) => path.endsWith("go.mod"))) return undefined;
  const users = realPath(job.env.GOCACHE ?? join(userCaches(job.env, home), "go-build"));
  if (!users || overlayProblem(users)) return undefined;
  const [upper, work] = [join(slot.folder, "go-build"), join(slot.scratch, "go-work")];
  for (const folder of [upper, work]) Deno.mkdirSync(folder, { recursive: true });
  return { access: "layers", path: `${INSIDE}/go-build`, lower: [users], upper, work };
}
