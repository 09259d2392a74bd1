import { join } from "node:path";
import type { Env } from "../../../core/platform.ts";
import { below, isCovered } from "../../paths.ts";
import { emptyFolder, makeWay, realPath } from "../../plain_files.ts";
import { arrange, type Rule } from "../rules.ts";

const NAME_THE_HOME = ["HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"];

/**
 * Makes `folder` a home for commands, with a link to each thing that `rules` show in the user's. Tools can then
 * write their state, and find a hidden file missing, where a refusal would stop them. Gives the variables to set.
 */
export function lendHome(folder: string, rules: readonly Rule[], env: Env): Env {
  emptyFolder(folder);
  const home = env.HOME && realPath(env.HOME);
  if (!home) return {};
  const linked = new Set<string>();
  for (const rule of arrange(rules)) {
    const way = below(home, rule.path);
    const target = rule.access === "link"
      ? rule.to
      : (rule.access === "read" || rule.access === "write") && (rule.from ?? rule.path);
    if (way === undefined || !target || isCovered(linked, way)) continue;
    // The user has granted all of it.
    if (way === "") return {};
    makeWay(folder, way);
    Deno.symlinkSync(target, join(folder, way));
    linked.add(way);
  }
  return Object.fromEntries(NAME_THE_HOME.flatMap((name) => {
    const way = env[name] ? below(home, realPath(env[name]) ?? env[name]) : undefined;
    return way === undefined ? [] : [[name, join(folder, way)]];
  }));
}
