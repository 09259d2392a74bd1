import type { Job } from "../../core/job.ts";
import { clip, fenced } from "../../core/text.ts";
import type { Checks, CoverOrder, Packet } from "../../packet/packet.ts";
import { fenceLanguage } from "../../syntax/languages/registry.ts";
import { codeOf, findSymbol } from "../../syntax/outline.ts";
import type { Syntax } from "../../syntax/parsers.ts";
import { breakTarget } from "../../verify/doubts/break_target.ts";
import { type Mutant, mutantsOf } from "../../verify/mutants/mutate.ts";
import { linesOfItem } from "../../verify/since_head.ts";
import { PathGuard } from "../../workspace/guard.ts";
import { grantedReads, Snapshot, textOf } from "../../workspace/snapshot.ts";
import { deskFor, type TestDesk } from "./desk.ts";
import type { Briefing } from "./question.ts";
import { type CoverSubject, findSubjects, itemOf, type Subjects } from "./subjects.ts";

/** Each costs a run of the tests, and another in every round that it survives. */
const MAX_MUTANTS = 30;
const MAX_READ_CHARS = 4000;

export interface CoverPlan extends Subjects {
  files: Snapshot;
  desks: TestDesk[];
  /** The packet's, with the test commands that were inferred if it has none. */
  checks: Checks;
  isInferred: boolean;
  briefing: Briefing;
}

async function readingFor(files: Snapshot, syntax: Syntax, { read }: Packet): Promise<string[]> {
  return await Promise.all(read.map(async ({ path, symbol, lines }) => {
    const text = textOf(await files.read(path));
    const outline = symbol === undefined ? undefined : await syntax.outline({ path, text });
    const named = outline ? findSymbol(outline, symbol!).map((item) => codeOf(outline, item)).join("\n") : "";
    const part = named || (lines ? text.split("\n").slice(lines[0] - 1, lines[1]).join("\n") : text);
    return `${path}:\n${fenced(clip(part, MAX_READ_CHARS), fenceLanguage(path))}`;
  }));
}

/** What is to be covered, where the tests go, and what runs them. No test is run. */
export async function planCover(job: Job, packet: Packet, syntax: Syntax): Promise<CoverPlan> {
  const order = packet.order as CoverOrder;
  const files = new Snapshot(await PathGuard.open(job.root), [], grantedReads(job));
  const found = await findSubjects(job, order, files, syntax);
  const desks: TestDesk[] = [];
  for (const [path, subjects] of Map.groupBy(found.subjects, ({ path }) => path)) {
    const names = subjects.map(({ symbol }) => symbol.split(".")[0]!);
    desks.push(await deskFor(files, packet.checks, path, names, order.into));
  }
  const inferred = [...new Set(desks.flatMap((desk) => desk.inferred ?? []))];
  return {
    ...found,
    files,
    desks,
    checks: { ...packet.checks, test: [...packet.checks.test, ...inferred] },
    isInferred: inferred.length > 0,
    briefing: { goal: packet.goal, reading: await readingFor(files, syntax, packet) },
  };
}

export const brokenText = (
  syntax: Syntax,
  text: string,
  subjects: readonly CoverSubject[],
): Promise<string> => breakTarget(syntax, { path: subjects[0]!.path, text, targets: [...subjects] });

/** The faults to plant in a function. One that offers none has a single fault: it fails at once. */
export async function faultsOf(syntax: Syntax, text: string, subject: CoverSubject): Promise<Mutant[]> {
  const file = { path: subject.path, text };
  const [outline, parseTree] = [(await syntax.outline(file))!, (await syntax.treesFor(file))!];
  const item = itemOf(outline, subject);
  const mutants = mutantsOf({ ...file, outline, parseTree }, item, MAX_MUTANTS);
  if (mutants.length > 0) return mutants;
  const edit = { start: 0, end: text.length, text: await brokenText(syntax, text, [subject]) };
  const was = codeOf(outline, item).split("\n", 1)[0]!;
  return [{
    path: subject.path,
    line: linesOfItem(outline, item)[0],
    edit,
    was,
    now: "a function that always fails",
  }];
}
