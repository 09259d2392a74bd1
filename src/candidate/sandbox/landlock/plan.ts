/** The versions of Landlock that brought each ability. */
export const LANDLOCK_SINCE = { ports: 4, signals: 6, unixSockets: 9 };

/** The first arguments that make `main.ts` run the warden, and then the step into the sandbox. */
export const [WARDEN, ENTER] = ["__warden", "__enter"];
export const PLAN_VARIABLE = "LEX_JAIL_PLAN";

/** Each right holds for all below its path. `list` shows the names in a folder, and no contents. */
export type Allowance = [path: string, right: "list" | "read" | "write"];

/** What the warden is told about one command. */
export interface JailPlan {
  version: number;
  /** A file of `Allowance`s, which can be too many for a variable. */
  allowancesFile: string;
  /** The host's own services. */
  closedPorts: number[];
  grantedPorts: number[];
  cwd: string;
  env: Record<string, string>;
  lexPid: number;
}

export function readJailPlan(): JailPlan & { allowances: Allowance[] } {
  const plan: JailPlan = JSON.parse(Deno.env.get(PLAN_VARIABLE)!);
  return { ...plan, allowances: JSON.parse(Deno.readTextFileSync(plan.allowancesFile)) };
}
