import { dirname } from "node:path";
import { saveSetting } from "../core/config/load.ts";
import type { Grants } from "../core/config/settings.ts";
import { invalid } from "../core/errors.ts";
import type { Job } from "../core/job.ts";
import { clip } from "../core/text.ts";
import { contains } from "./paths.ts";
import { realPath } from "./plain_files.ts";

/** What the user has let this repository's commands reach. Paths are absolute. */
export function grantsFor(job: Pick<Job, "root" | "config">): Grants {
  return job.config.settings.grants[job.root] ?? noGrants();
}

export const noGrants = (): Grants => ({ ports: [], env: [], read: [], write: [] });

export const isEmpty = (grants: Grants): boolean => Object.values(grants).every((list) => list.length === 0);

function eachList(pick: <K extends keyof Grants>(key: K) => Grants[K][number][]): Grants {
  return { ports: pick("ports"), env: pick("env"), read: pick("read"), write: pick("write") };
}

export const union = (a: Grants, b: Grants): Grants =>
  eachList((key) => [...new Set([...a[key], ...b[key]])]);

export const without = (a: Grants, b: Grants): Grants =>
  eachList((key) => [...new Set<Grants[typeof key][number]>(a[key]).difference(new Set<unknown>(b[key]))]);

/** Throws for a grant that cannot work, or that would undo the sandbox. Paths must be absolute. */
export function checkGrants(job: Job, { ports, env, read, write }: Grants): void {
  const privileged = ports.find((port) => port < 1024 && Deno.build.os === "linux");
  if (privileged) {
    throw invalid(
      `Port ${privileged} cannot be offered inside the sandbox`,
      "Run the service on port 1024 or above.",
    );
  }
  for (const name of env) {
    // The text after "=" is not repeated: it is likely a secret.
    if (name.includes("=")) {
      throw invalid(
        "--env takes a variable's name, without its value",
        `Set the variable, and run: lex allow --env ${clip(name.split("=")[0]!, 60)}`,
      );
    }
    if (!/^[A-Za-z_][\w.()-]*$/.test(name)) {
      throw invalid(
        `"${clip(name, 60)}" is not the name of a variable`,
        "Use letters, digits and underscores.",
      );
    }
  }
  const missing = [...read, ...write].find((path) => !realPath(path));
  if (missing) throw invalid(`${clip(missing, 200)} does not exist`, "Check the path, or create it first.");
  for (const path of [...read, ...write]) {
    const real = realPath(path)!;
    if (dirname(real) === real || /^\/(proc|sys|dev)$|^\/proc\//.test(real)) {
      throw invalid(`${path} is too much to grant`, "Name the file or folder that the tests need.");
    }
    const own = Object.values(job.config.folders).find((folder) =>
      contains(realPath(folder) ?? folder, real)
    );
    if (own) throw invalid(`${path} holds lex's own files, which tests may never use`, "Name another path.");
  }
  const inside = write.find((path) => contains(job.root, realPath(path)!));
  if (inside) {
    throw invalid(
      `${inside} is in the repository, where tests already write to their own copy`,
      "Grant a path outside it. Only `lex apply` changes your files.",
    );
  }
}

/** Replaces this repository's grants, in the user's own configuration. */
export function saveGrants(job: Job, grants: Grants): Promise<void> {
  const lists = Object.entries(grants).filter(([, list]) => list.length > 0);
  const value = lists.length > 0 ? Object.fromEntries(lists) : undefined;
  return saveSetting(job.config.folders, ["grants", job.root], value);
}
