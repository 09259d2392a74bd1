import { readGrammar } from "../../core/runtime.ts";
import type { Target } from "../../packet/packet.ts";
import type { Outline } from "../../syntax/outline.ts";
import { Syntax } from "../../syntax/parsers.ts";
import type { SourceFile } from "../../syntax/scope.ts";
import type { Trace } from "../../syntax/tracer.ts";
import { decodeSource, encodeSource, isBinary } from "../../text/encoding.ts";
import { applyEdits } from "../../text/spans.ts";
import { combine, type FileChange } from "../../workspace/change.ts";
import { concernsTests, isSource } from "../tests/test_paths.ts";
import { breakTarget, type Subject, subjectsOf } from "./break_target.ts";

/** Broken tests or configuration fail whatever the code does, so they count only when nothing else changed. */
export function filesToProve(changes: readonly FileChange[]): FileChange[] {
  const written = changes.filter(({ after }) => after);
  const code = written.filter(({ path }) => !concernsTests(path));
  return code.length > 0 ? code : written;
}

function sourceOf({ path, before, after }: FileChange, targets: readonly Target[]): [SourceFile, string?] {
  const file = {
    path,
    text: decodeSource(after!, path),
    targets: targets.filter((each) => each.path === path),
  };
  return [file, before && !isBinary(before) ? decodeSource(before, path) : undefined];
}

const withText = (change: FileChange, text: string): FileChange => (
  { ...change, after: encodeSource(text, change.after, change.path) }
);

/** The change with all of `files` broken at once. */
export async function brokenVersion(
  changes: readonly FileChange[],
  targets: readonly Target[],
  files: readonly FileChange[] = filesToProve(changes),
): Promise<FileChange[]> {
  const syntax = new Syntax(readGrammar);
  const broken: FileChange[] = [];
  for (const change of files) {
    if (isBinary(change.after!)) broken.push({ ...change, after: new Uint8Array() });
    else broken.push(withText(change, await breakTarget(syntax, ...sourceOf(change, targets))));
  }
  return combine(changes, broken);
}

/** A changed file whose language can tell which of its subjects the tests reach. */
export interface Traceable {
  change: FileChange;
  outline: Outline;
  subjects: Subject[];
}

export async function traceablesOf(
  files: readonly FileChange[],
  targets: readonly Target[],
): Promise<Traceable[]> {
  const syntax = new Syntax(readGrammar);
  const found: Traceable[] = [];
  for (const change of files) {
    if (!isSource(change.path) || concernsTests(change.path) || isBinary(change.after!)) continue;
    const source = sourceOf(change, targets);
    const outline = await syntax.outline(source[0]);
    if (!outline?.language.tracer) continue;
    const subjects = await subjectsOf(syntax, ...source);
    const hasFunctions = subjects.some(({ functions }) => functions.length > 0);
    if (hasFunctions || outline.language.tracer.seesLoading(outline)) {
      found.push({ change, outline, subjects });
    }
  }
  return found;
}

/** The files as they tell of their subjects, which are numbered in order. */
export function tracedVersion(
  traceables: readonly Traceable[],
  setup: Pick<Trace, "log" | "scripts" | "onlyWatches">,
): FileChange[] {
  const all = traceables.flatMap(({ subjects }) => subjects);
  return traceables.map(({ change, outline, subjects }) => {
    const units = subjects.map((subject) => ({ id: all.indexOf(subject), functions: subject.functions }));
    const trace = { ...setup, unitCount: all.length, path: change.path, units };
    return withText(change, applyEdits(outline.text, outline.language.tracer!.edits(outline, trace)));
  });
}
