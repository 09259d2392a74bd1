import { CodeIndex, type Definition } from "../../context/related/code_index.ts";
import { Digest, type ShownFile } from "../../context/related/digest.ts";
import { referencesInCode } from "../../context/related/references.ts";
import { definitionsUsed } from "../../context/related/uses.ts";
import { viewTests } from "../../context/view_tests.ts";
import type { Task } from "../../core/confined.ts";
import { estimateTokens } from "../../core/text.ts";
import type { Packet } from "../../packet/packet.ts";
import { ownerOf, symbolOf } from "../../syntax/outline.ts";
import { type GrammarHost, workerSyntax } from "../../syntax/worker_syntax.ts";
import { addedLines, patchText } from "../../text/patch.ts";
import { countNewlines } from "../../text/spans.ts";
import { fixturesOf } from "../../verify/fixtures.ts";
import { failingTests, readReport } from "../../verify/output/report.ts";
import { findTests } from "../../verify/tests/find_tests.ts";
import type { FileChange } from "../../workspace/change.ts";
import { PathGuard } from "../../workspace/guard.ts";
import { Snapshot } from "../../workspace/snapshot.ts";

/** In tokens. Between these bounds, each gets as much room as the change itself takes. */
const BUDGET = { tests: [150, 1500], uses: [100, 800] } as const;
const MAX_TEST_FILES = 3;
const MAX_FILES_READ = 20;
const MAX_DEFINITIONS = 40;

interface EvidenceInput {
  root: string;
  packet: Packet;
  changes: FileChange[];
  /** The output of the tests if they failed before the change, without the holdout's. */
  failedLog: string;
}

interface Evidence {
  tests: ShownFile[];
  uses: ShownFile[];
}

/** The definitions that hold a changed line, and those that the new lines use. */
async function around(
  codebase: CodeIndex,
  change: FileChange,
): Promise<Record<"changed" | "used", Definition[]>> {
  const patch = patchText([change], 0);
  const hunks = [...patch.matchAll(/^@@ \S+ \+(\d+)(?:,(\d+))? @@/gm)]
    .map(([, first, count = "1"]) =>
      [Number(first), Number(first) + Math.max(0, Number(count) - 1)] as const
    );
  const changed = (await codebase.definitionsIn(change.path)).filter(({ outline, item }) => {
    const lineAt = (offset: number): number => countNewlines(outline.text.slice(0, offset)) + 1;
    const [top, bottom] = [lineAt(item.start), lineAt(item.end)];
    return hunks.some(([first, last]) => first <= bottom && last >= top);
  });
  const owners = changed.flatMap(({ item }) => ownerOf(item)?.name ?? []);
  const references = await referencesInCode(codebase.syntax, change.path, addedLines(patch).join("\n"));
  return { changed, used: await definitionsUsed(codebase, change.path, references, owners) };
}

/** What an auditor needs beside a diff: the tests that it made pass, or else those that name it, and what it uses. */
const evidence: Task<EvidenceInput, Evidence, GrammarHost> = async (input, host) => {
  const { root, packet, changes, failedLog } = input;
  const guard = await PathGuard.open(root);
  const syntax = workerSyntax(host);
  const fixtures = await fixturesOf(guard, packet);
  const targets = changes.map(({ path }) => ({ path }));
  const { shown, holdout } = await findTests(guard, packet.checks, targets, failedLog, fixtures);
  const codebase = new CodeIndex(syntax, new Snapshot(guard, [...fixtures, ...changes]), holdout);
  const size = estimateTokens(patchText(changes, 0));
  const room = ([least, most]: readonly [number, number]): number => Math.min(most, Math.max(least, size));

  const found = await Array.fromAsync(changes.slice(0, MAX_FILES_READ), (change) => around(codebase, change));
  const changed = found.flatMap((each) => each.changed);
  const used = found.flatMap((each) => each.used).filter((each) => !changed.includes(each))
    .slice(0, MAX_DEFINITIONS);
  const digest = new Digest();
  digest.add(used, "signature", room(BUDGET.uses));
  digest.add(used, "code", room(BUDGET.uses));

  const report = readReport(failedLog, root);
  const failing = [report.excerpt, ...failingTests(report).map(({ name }) => name)].join("\n");
  const named = shown.filter((path) => failing.includes(path.split("/").at(-1)!));
  const paths = (named.length > 0 ? named : shown).slice(0, MAX_TEST_FILES);
  const names = changed.map(({ item }) => symbolOf(item));
  const wanted = { names, failing, othersPass: true, maxTokens: room(BUDGET.tests) / paths.length };
  const tests = await Array.fromAsync(paths, async (path) => {
    const text = await codebase.text(path);
    return { path, text: text && await viewTests(syntax, { path, text }, wanted) };
  });
  return { tests: tests.filter(({ text }) => text.trim()), uses: digest.files() };
};

export default evidence;
