import { readGrammar } from "../../src/core/runtime.ts";
import { loadModel } from "../../src/model/chat.ts";
import { Syntax } from "../../src/syntax/parsers.ts";
import { FilePlaces } from "../../src/tasks/fix/failing_tests/places.ts";
import type { Project } from "../../test/support/project.ts";
import type { Results } from "../results.ts";
import { outputOf, say } from "../tools.ts";
import { aider, askAider } from "../ways/aider.ts";
import { receiptFrom } from "../ways/lex.ts";
import { passes } from "../workshop.ts";
import { fixArgs, type FixSitting, goneOf, watchedRun } from "./measure_findings.ts";
import { findingsIn, FOR_PEERS, type Listed, openWork } from "./works.ts";

type PeerTrial = FixSitting & { project: Project; findings: Listed[]; signal: AbortSignal };

/** The definition that holds each finding, or else its line. */
async function targetsOf({ project, findings }: PeerTrial): Promise<Map<string, Listed[]>> {
  const syntax = new Syntax(readGrammar);
  const targets = await Array.fromAsync(findings, async ({ path, line }) => {
    const bytes = await Deno.readFile(project.path(path));
    const places = await FilePlaces.of(syntax, { path, bytes, text: await project.read(path) });
    const symbol = (await places?.atLine(Number(line)))?.symbol;
    return symbol ? `${path}#${symbol}` : path;
  });
  return Map.groupBy(findings, (_, index) => targets[index]!);
}

/** Each leaves its change in the repository. */
export const PEER_WAYS = {
  async fix(trial: PeerTrial): Promise<void> {
    await watchedRun(trial, fixArgs(FOR_PEERS, trial));
  },
  /** The checker cannot be its test, since the findings in other definitions would fail it. */
  async exec(trial: PeerTrial): Promise<void> {
    for (const [target, own] of await targetsOf(trial)) {
      const goal = own.map(({ rule, message }) => `${rule}${message}`).join("\n");
      const packet =
        `---\nfiles: ${target}\ntest: ${FOR_PEERS.test}\n---\nFix what the linter reports:\n${goal}\n`;
      const args = ["exec", "-", "--apply", "--attempts", `${trial.attempts}`];
      const { status, run } = await receiptFrom(trial, args, packet);
      if (status === "unproven") await trial.project.lex("apply", run);
    }
  },
  async aider(trial: PeerTrial): Promise<void> {
    const paths = new Set(trial.findings.map(({ path }) => path));
    // Its PATH has only the system's programs.
    const ruff = (await outputOf(["sh", "-c", "command -v ruff"], { env: trial.project.env })).trim();
    // Its map of the repository would be most of each prompt, and no finding needs it.
    await askAider(trial, ["--map-tokens=0", "--lint", "--lint-cmd", `python: ${ruff} check`, ...paths]);
  },
};

export type PeerWay = keyof typeof PEER_WAYS;

/** Gives each way the same findings and the same time. */
export async function racePeers(
  ways: PeerWay[],
  sitting: FixSitting,
  results: Results,
  signal: AbortSignal,
): Promise<void> {
  const { model, capSeconds, again } = sitting;
  if (ways.includes("aider")) await aider.prepare!();
  for (const way of ways) {
    const key = { way, model: model.name };
    if (!again && await results.has("peers", key)) continue;
    await using project = await openWork(FOR_PEERS);
    const sizeOf = ({ path }: Listed): number => Deno.statSync(project.path(path)).size;
    const findings = (await findingsIn(project, FOR_PEERS)).sort((a, b) => sizeOf(a) - sizeOf(b));
    await loadModel(model, signal);
    // `lex fix` keeps to the time by itself, and then tests what it has done.
    const cap = way === "fix" ? [] : [AbortSignal.timeout(capSeconds * 1000)];
    const startedAt = performance.now();
    await PEER_WAYS[way]({ ...sitting, project, findings, signal: AbortSignal.any([signal, ...cap]) })
      .catch((error) => {
        if (!cap[0]?.aborted) throw error;
      });
    const seconds = Math.round((performance.now() - startedAt) / 1000);
    const gone = goneOf(findings, await findingsIn(project, FOR_PEERS));
    const done = await passes(project, FOR_PEERS.test!, signal) ? gone : 0;
    await results.put("peers", key, { capSeconds, seconds, found: findings.length, done });
    say(`${way}: ${done} of ${findings.length} findings in ${seconds} s`);
  }
}
