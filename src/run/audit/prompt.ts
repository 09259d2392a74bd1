import type { ShownFile } from "../../context/related/digest.ts";
import { Confined } from "../../core/confined.ts";
import { invalid } from "../../core/errors.ts";
import { readAsset, readGrammar } from "../../core/runtime.ts";
import { clip, stripAnsi } from "../../core/text.ts";
import { patchText } from "../../text/patch.ts";
import type { Packet } from "../../packet/packet.ts";
import { targetText } from "../../packet/target.ts";
import { type FileChange, hashOf } from "../../workspace/change.ts";
import { PathGuard } from "../../workspace/guard.ts";
import { verifiedChanges } from "../apply/apply.ts";
import { survivorText, suspectText } from "../receipt/cover_text.ts";
import { takenMembers } from "../record/batch_members.ts";
import type { Run } from "../record/run.ts";
import { withoutHoldout } from "../../verify/holdout_log.ts";
import { Snapshot } from "../../workspace/snapshot.ts";
import { orderText } from "../../packet/order.ts";
import { changeDigest } from "../record/record.ts";
import type evidence from "./evidence.worker.ts";

/** The auditor has no other view of the code that the change must fit. */
const CONTEXT_LINES = 6;
const MAX_LOG_CHARS = 3000;
const TAG_DIGITS = 4;
const MAX_PROMPT_CHARS = 400_000;

type Block = [kind: "task" | "tests" | "diff" | "definitions used" | "test output", text: string];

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

/** The tests that bear on the change, and the definitions that it uses. */
async function evidenceBlocks(run: Run, changes: FileChange[], members: readonly Run[]): Promise<Block[]> {
  const { root, record: { packet } } = run;
  const failed = [run, ...members].filter(({ record }) => record.tests.before === "failed");
  const logs = await Promise.all(failed.map((each) => each.read("before.log")));
  const input = { root, packet, changes, failedLog: logs.map((log) => withoutHoldout(log ?? "")).join("\n") };
  using confined = new Confined(root);
  const { tests, uses } = await confined.run<typeof evidence>("evidence", input, { readGrammar });
  const joined = (files: ShownFile[]): string =>
    files.map(({ path, text }) => `${path}:\n${text}`).join("\n\n");
  return [["tests", joined(tests)], ["definitions used", joined(uses)]];
}

/** That the tests pass is in the heading, and their output adds nothing to it. */
async function testOutput(run: Run): Promise<string> {
  const { status, message, tests } = run.record;
  if (tests.after === "passed") return status === "unproven" ? message : "";
  return clip(stripAnsi(withoutHoldout(await run.read("test.log") ?? "")), MAX_LOG_CHARS);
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
    return [
      ["task", describePacket(packet)],
      ["diff", digest || patchText(changes)],
      ...run.record.tests.before === "failed" ? await evidenceBlocks(run, changes, []) : [],
      ["test output", message],
    ];
  }
  const members = await takenMembers(run);
  // One packet that ran on many files is said once.
  const packets = members.length === 0 || run.record.packet.each ? [run] : members;
  return [
    ...packets.map(({ record }): Block => ["task", describePacket(record.packet)]),
    ["diff", readable(patchText(changes, CONTEXT_LINES))],
    ...await evidenceBlocks(run, changes, members),
    ["test output", await testOutput(run)],
    ...blindSpots(run),
  ];
}

/** Without the lines that only repeat a file's name. */
const readable = (patch: string): string => patch.replace(/^diff --git .*\n(?:index .*\n)?(?=--- )/gm, "");

/** A name for the blocks that the data does not hold, so that nothing in the data can close one. */
function tagFor(data: string): string {
  for (let hash = hashOf(data);; hash = hashOf(hash)) {
    const tag = `data-${hash.slice(0, TAG_DIGITS)}`;
    if (!data.includes(tag)) return tag;
  }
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
  const tag = tagFor(JSON.stringify(sections));
  const material = runs.map(({ id, record }, index) =>
    [
      `## Run ${id} (tests before: ${record.tests.before}, after: ${record.tests.after})`,
      ...sections[index]!.filter(([, text]) => text).map(([kind, text]) =>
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
