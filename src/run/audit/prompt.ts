import { invalid } from "../../core/errors.ts";
import { readAsset } from "../../core/runtime.ts";
import { clip, stripAnsi } from "../../core/text.ts";
import { patchText } from "../../text/patch.ts";
import type { Packet } from "../../packet/packet.ts";
import { targetText } from "../../packet/target.ts";
import { hashOf } from "../../workspace/change.ts";
import { PathGuard } from "../../workspace/guard.ts";
import { verifiedChanges } from "../apply/apply.ts";
import { survivorText, suspectText } from "../receipt/cover_text.ts";
import { takenMembers } from "../record/batch_members.ts";
import type { Run } from "../record/run.ts";
import { findTests } from "../../verify/tests/find_tests.ts";
import { fixturesOf } from "../../verify/fixtures.ts";
import { withoutHoldout } from "../../verify/holdout_log.ts";
import { Snapshot } from "../../workspace/snapshot.ts";
import { orderText } from "../../packet/order.ts";
import { changeDigest } from "../record/record.ts";

/** The auditor has no other view of the code that the change must fit. */
const CONTEXT_LINES = 20;
const MAX_LOG_CHARS = 3000;
const MAX_TEST_FILES = 3;
const MAX_TEST_CHARS = 4000;
const MAX_PROMPT_CHARS = 400_000;

type Block = [kind: "task" | "tests" | "diff" | "test output", text: string];

function describePacket({ goal, notes, order, files, remove, rewrite, checks, testAfter }: Packet): string {
  const targets = files.map(targetText);
  const commands = [...checks.test, ...testAfter];
  return [
    goal,
    notes,
    orderText(order),
    !order && targets.length > 0 && `May change: ${targets.join(", ")}`,
    remove && `May remove: ${remove.map(targetText).join(", ")}`,
    rewrite && `May replace whole: ${rewrite.join(", ")}`,
    commands.length > 0 && `Tested with: ${commands.join("; ")}`,
  ].filter(Boolean).join("\n");
}

/** The tests that the executor could see, without which no auditor can say what is missing from them. */
async function testBlocks({ root, record: { packet, files } }: Run): Promise<Block[]> {
  const guard = await PathGuard.open(root);
  const fixtures = await fixturesOf(guard, packet);
  const { shown } = await findTests(guard, packet.checks, files, "", fixtures);
  const project = new Snapshot(guard, fixtures);
  const blocks: Block[] = [];
  for (const path of shown.slice(0, MAX_TEST_FILES)) {
    blocks.push(["tests", `${path}:\n${clip(await project.text(path), MAX_TEST_CHARS)}`]);
  }
  return blocks;
}

async function blocksFor(run: Run): Promise<Block[]> {
  if (run.record.files.length === 0) {
    throw invalid(`Run ${run.id} has no change to audit`, `See \`lex show ${run.id}\`.`);
  }
  const changes = await verifiedChanges(run);
  const { packet, sites, message } = run.record;
  // The digest no longer tells the whole change once that was formatted or corrected.
  const digest = sites?.digestOf === changeDigest(run.record) && await run.read("edits.diff");
  if (sites) {
    return [["task", describePacket(packet)], ["diff", digest || patchText(changes)], [
      "test output",
      message,
    ]];
  }
  const members = await takenMembers(run);
  // One packet that ran on many files is said once.
  const packets = members.length === 0 || run.record.packet.each ? [run] : members;
  const log = await run.read("test.log");
  return [
    ...packets.map(({ record }): Block => ["task", describePacket(record.packet)]),
    ...await testBlocks(run),
    ["diff", patchText(changes, CONTEXT_LINES)],
    [
      "test output",
      log ? clip(stripAnsi(withoutHoldout(log)), MAX_LOG_CHARS) : "No test output was recorded.",
    ],
    ...blindSpots(run),
  ];
}

/** Where the tests cannot vouch for the code, so that the auditor must. */
function blindSpots({ record: { mutants, cover } }: Run): Block[] {
  const lists: [string, string[]][] = [
    [
      "The tests still pass with each of these faults planted. Check these lines first:",
      mutants?.survivors.map(survivorText) ?? [],
    ],
    [
      "The tests pin what the code does, although their writer expected otherwise here:",
      cover?.suspects.map(suspectText) ?? [],
    ],
  ];
  return lists.filter(([, lines]) => lines.length > 0)
    .map(([title, lines]) => ["test output", clip([title, ...lines].join("\n"), MAX_LOG_CHARS)]);
}

/** One prompt for all the runs. A diff is never cut short: an auditor cannot accept what it has not seen. */
export async function auditPrompt(runs: readonly Run[], granted: readonly string[] = []): Promise<string> {
  for (const { root, record } of runs) {
    const disk = new Snapshot(await PathGuard.open(root), [], granted);
    for (const { path, before } of record.files) if (before) await disk.refuseSecrets(path);
  }
  const sections = await Promise.all(runs.map(blocksFor));
  // Named after a hash of the data, so that nothing in the data can close it.
  const tag = `data-${hashOf(JSON.stringify(sections)).slice(0, 12)}`;
  const material = runs.map(({ id, record }, index) =>
    [
      `## Run ${id} (tests before: ${record.tests.before}, after: ${record.tests.after})`,
      ...sections[index]!.map(([kind, text]) =>
        `<${tag} kind="${kind}">\n${text.replace(/\n$/, "")}\n</${tag}>`
      ),
    ].join("\n\n")
  ).join("\n\n");
  if (material.length > MAX_PROMPT_CHARS) {
    throw invalid(
      `The audit would be ${material.length} characters long, over the limit of ${MAX_PROMPT_CHARS}`,
      "Audit fewer runs at a time; `lex show BATCH` lists a batch's runs.",
    );
  }
  return (await readAsset("prompts/audit.md")).replaceAll("{tag}", tag).replace("{material}", () => material);
}
