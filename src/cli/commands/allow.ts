import { resolve } from "node:path";
import {
  checkGrants,
  grantsFor,
  isEmpty,
  noGrants,
  saveGrants,
  union,
  without,
} from "../../candidate/grants.ts";
import { loadConfig } from "../../core/config/load.ts";
import type { Grants } from "../../core/config/settings.ts";
import { invalid } from "../../core/errors.ts";
import type { Job } from "../../core/job.ts";
import { lock } from "../../core/lock.ts";
import { type Env, homeFolder } from "../../core/platform.ts";
import type { DefineCommand } from "../context.ts";
import { repeated, rootOption, wholeNumber } from "../flags.ts";
import { table } from "../output.ts";

const rows = ({ ports, env, read, write }: Grants): string[][] =>
  Object.entries({ port: ports, env, read, write }).flatMap(([flag, list]) =>
    list.map((value) => [`--${flag}`, `${value}`])
  );

function absolute(path: string, env: Env): string {
  if (path.trim() === "") throw invalid("A path to grant is empty", "Name a file or a folder.");
  return resolve(path.replace(/^~(?=$|[\\/])/, () => homeFolder(env) ?? "~"));
}

function revoked(held: Grants, named: Grants): Grants {
  const [unknown] = rows(without(named, held));
  if (unknown) throw invalid(`${unknown.join(" ")} is not granted here`, "`lex allow --list` shows what is.");
  return isEmpty(named) ? noGrants() : without(held, named);
}

/** Reads the grants again under a lock, so that two commands at once both count. */
async function update(job: Job, change: (held: Grants) => Grants): Promise<Grants> {
  using _lock = await lock(resolve(job.config.folders.cache, "locks", "grants"), job.signal);
  const grants = change(grantsFor({ root: job.root, config: await loadConfig(job.root, job.env) }));
  await saveGrants(job, grants);
  return grants;
}

const define: DefineCommand = (command, context) => {
  const port = (
    text: string,
    earlier: number[] | undefined,
  ): number[] => [...earlier ?? [], wholeNumber(1, 65535)(text)];
  command
    .option("--port <n>", "a port on this machine's loopback", port)
    .option("--env <name>", "an environment variable; its value is masked in output", repeated)
    .option("--read <path>", "a file or folder to read, such as .env", repeated)
    .option("--write <path>", "a file or folder to write, outside the repository", repeated)
    .option("--list", "show what is granted")
    .option("--revoke", "take back the grants named, or all of them")
    .addOption(rootOption())
    .action(async (flags) => {
      const job = await context.job(flags.root);
      const [read, write] = [flags.read, flags.write].map((paths = []) =>
        paths.map((path) => absolute(path, job.env))
      );
      const named: Grants = { ports: flags.port ?? [], env: flags.env ?? [], read: read!, write: write! };
      let grants = grantsFor(job);
      if (flags.revoke) grants = await update(job, (held) => revoked(held, named));
      else if (!isEmpty(named)) {
        checkGrants(job, named);
        grants = await update(job, (held) => union(held, named));
        for (const name of named.env.filter((name) => job.env[name] === undefined)) {
          job.emit({ type: "warning", message: `${name} is not set here: tests get it only when lex does.` });
        }
      }
      context.finish({
        json: { root: job.root, ...grants },
        text: isEmpty(grants)
          ? `Nothing is granted to the tests in ${job.root}.`
          : `Granted to the tests in ${job.root}:\n${table(rows(grants).map((row) => ["", ...row]))}`,
      });
    });
};

export default define;
