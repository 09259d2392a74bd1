import { parsePatch } from "diff";
import { invalid } from "../../src/core/errors.ts";
import { shellQuote } from "../../src/core/platform.ts";
import { estimateTokens } from "../../src/core/text.ts";
import { loadModel } from "../../src/model/chat.ts";
import type { Model } from "../../src/model/model.ts";
import { presentRun } from "../../src/run/receipt/present.ts";
import type { Receipt } from "../../src/run/receipt/receipt.ts";
import { findRun } from "../../src/run/record/store.ts";
import { warmGoCache } from "../../test/support/go_cache.ts";
import { Project } from "../../test/support/project.ts";
import type { Results, Rows } from "../results.ts";
import { outputOf, say } from "../tools.ts";
import { aider } from "../ways/aider.ts";
import { commitAll, passes } from "../workshop.ts";
import { type Migration, MIGRATIONS } from "./migrations.ts";
import { SWEEP_WAYS, sweepArgs, type SweepWay } from "./ways.ts";

const git = ({ root: cwd, env }: Project, ...args: string[]): Promise<string> =>
  outputOf(["git", ...args], { cwd, env });

const textOf = async ({ root }: Project, { run }: Receipt): Promise<string> =>
  (await presentRun(await findRun(root, run))).text;

async function open(migration: Migration): Promise<Project> {
  const project = await Project.create();
  await outputOf(["cp", "-PRp", `${await migration.provide()}/.`, project.root]);
  await project.write({ ".gitignore": ".venv\nnode_modules\n__pycache__\n.aider*\n" });
  await commitAll(project);
  if (migration.test.startsWith("go ")) await warmGoCache(project);
  return project;
}

/** The path of each site. Matches are counted here, apart from lex; symbols are those that it lists. */
async function sitesIn(project: Project, migration: Migration): Promise<string[]> {
  const { find, glob } = migration;
  if (!find) {
    const { value } = await project.json("sweep", "--each-symbol", "undocumented", "--in", glob, "--dry-run");
    return value.sites.left.map(({ path }: { path: string }) => path);
  }
  const paths = (await git(project, "ls-files", "--", glob, ":!vendor")).trim().split("\n");
  const texts = await Promise.all(paths.map((path) => project.read(path)));
  return paths.flatMap((path, index) => [...texts[index]!.matchAll(new RegExp(find, "g"))].map(() => path));
}

/** What a planner writes and reads: with lex, and to make the same change itself with one search and one edit for each hunk. */
async function plannerTokens(
  project: Project,
  migration: Migration,
  receipt: Receipt,
): Promise<Rows["sweeps"]["planner"]> {
  const hunksWith = async (context: number): Promise<{ path: string; lines: string[] }[]> =>
    parsePatch(await git(project, "diff", "HEAD", "--no-prefix", `-U${context}`)).flatMap((
      { newFileName, hunks },
    ) => hunks.map(({ lines }) => ({ path: newFileName!, lines })));
  const read = (await hunksWith(3)).flatMap(({ lines }) => lines.filter((line) => line[0] !== "+"));
  const written = (await hunksWith(0)).flatMap(({ path, lines }) => [path, ...lines]);
  if (written.length === 0) return undefined;
  const audit = await project.lex("audit", receipt.run, "--print");
  if (audit.code !== 0) throw new Error(`There is no audit to count:\n${audit.output}`);
  const count = (...texts: string[]): number => estimateTokens(texts.join("\n"));
  return {
    lex: count(
      ["lex", ...sweepArgs(migration).map((word) => shellQuote(word))].join(" "),
      await textOf(project, receipt),
    ),
    audit: count(audit.stdout),
    itself: count(...read, ...written, migration.test),
  };
}

export interface SweepSitting {
  migrations: string[];
  ways: SweepWay[];
  model: Model;
  capSeconds: number;
  again?: boolean;
}

/** Runs each way on each migration, but for those that have a result already. */
export async function runSweeps(
  { migrations, ways, model, capSeconds, again }: SweepSitting,
  results: Results,
  signal: AbortSignal,
): Promise<void> {
  if (ways.includes("aider")) await aider.prepare!();
  for (const [name, way] of migrations.flatMap((name) => ways.map((way) => [name, way] as const))) {
    const key = { migration: name, way, model: model.name };
    if (!again && await results.has("sweeps", key)) continue;
    const migration = MIGRATIONS[name]!;
    await using project = await open(migration);
    if (!await passes(project, migration.test, signal)) {
      throw invalid(
        `The tests of ${name} fail before any change`,
        `Run \`${migration.test}\` in its folder under .tools/bench.`,
      );
    }
    const before = await sitesIn(project, migration);
    const sizeOf = (path: string): number => Deno.statSync(project.path(path)).size;
    const files = [...new Set(before)].sort((a, b) => sizeOf(a) - sizeOf(b));
    await loadModel(model, signal);
    const startedAt = performance.now();
    const receipt = await SWEEP_WAYS[way]({ migration, project, model, files, capSeconds, signal }) ??
      undefined;
    const seconds = Math.round((performance.now() - startedAt) / 1000);
    const left = (await sitesIn(project, migration)).length;
    const green = await passes(project, migration.test, signal);
    const done = green ? Math.max(0, before.length - left) : 0;
    await results.put("sweeps", key, {
      capSeconds,
      seconds,
      found: before.length,
      done,
      status: receipt?.status,
      calls: receipt?.attempts,
      planner: receipt && await plannerTokens(project, migration, receipt),
    });
    if (receipt) say(`${await textOf(project, receipt)}\n${await git(project, "diff", "HEAD", "-U0")}`);
    say(
      `${name}, ${way}: ${done} of ${before.length} sites in ${seconds} s, and the tests ${
        green ? "pass" : "fail"
      }`,
    );
  }
}
