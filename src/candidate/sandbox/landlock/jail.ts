import { join } from "node:path";
import type { Env } from "../../../core/platform.ts";
import { definedOnly } from "../../../core/process.ts";
import { selfArgv } from "../../../core/runtime.ts";
import { keptVariables } from "../../environment.ts";
import { readPlainText } from "../../plain_files.ts";
import type { Rule } from "../rules.ts";
import { allowancesFor } from "./allowances.ts";
import { type JailPlan, PLAN_VARIABLE, WARDEN } from "./plan.ts";

function portsListening(): number[] {
  const tables = readPlainText("/proc/net/tcp") + readPlainText("/proc/net/tcp6");
  return [...tables.matchAll(/^ *\d+: \w+:(\w{4}) \S+ 0A /gm)].map(([, port]) => parseInt(port!, 16));
}

/** Starts commands under Landlock, for one state of a candidate. */
export class Jail {
  readonly #allowancesFile: string;
  #closedPorts = portsListening();

  /** Keeps a file in `folder`, which commands must not be able to write. */
  constructor(
    private readonly version: number,
    rules: readonly Rule[],
    private readonly grantedPorts: number[],
    folder: string,
  ) {
    this.#allowancesFile = join(folder, "allowances.json");
    Deno.writeTextFileSync(this.#allowancesFile, JSON.stringify(allowancesFor(rules)));
  }

  /** To be called only while no command runs, so that the candidate's own servers are not among them. */
  closePortsInUse(): void {
    this.#closedPorts = portsListening();
  }

  /** The command's variables and folder lead into the candidate, so nothing that runs unconfined gets them. */
  launch(argv: readonly string[], cwd: string, env: Env): { argv: string[]; cwd: string; env: Env } {
    const plan: JailPlan = {
      version: this.version,
      allowancesFile: this.#allowancesFile,
      closedPorts: this.#closedPorts,
      grantedPorts: this.grantedPorts,
      cwd,
      env: definedOnly(env),
      lexPid: Deno.pid,
    };
    return {
      // The shell stays, as the process that lex kills.
      argv: ["/bin/sh", "-c", '"$@"; exit $?', "sh", ...selfArgv(), WARDEN, ...argv],
      cwd: "/",
      env: {
        ...keptVariables(Deno.env.toObject()),
        DENO_NO_UPDATE_CHECK: "1",
        DENO_NO_PACKAGE_JSON: "1",
        NO_COLOR: "1",
        [PLAN_VARIABLE]: JSON.stringify(plan),
      },
    };
  }
}
