import { readGrammar } from "../../core/runtime.ts";
import type { Target } from "../../packet/packet.ts";
import { languageOf } from "../../syntax/languages/registry.ts";
import { type Item, type Outline, symbolOf } from "../../syntax/outline.ts";
import { Syntax } from "../../syntax/parsers.ts";
import type { SourceFile } from "../../syntax/scope.ts";
import type { Trace } from "../../syntax/tracer.ts";
import { decodeSource, encodeSource, isBinary } from "../../text/encoding.ts";
import { applyEdits, slice } from "../../text/spans.ts";
import { combine, type FileChange } from "../../workspace/change.ts";
import { textOf } from "../../workspace/snapshot.ts";
import { countOf } from "../runners/runner.ts";
import { concernsTests, isSource, mentions } from "../tests/test_paths.ts";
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

/** An example that comes with the code, such as a doctest, was written to agree with it. */
function withoutNewExamples(file: SourceFile, original = ""): SourceFile {
  const { examples } = languageOf(file.path);
  if (!examples) return file;
  return {
    ...file,
    text: file.text!.replace(examples, (example) => original.includes(example) ? example : ""),
  };
}

export async function traceablesOf(
  files: readonly FileChange[],
  targets: readonly Target[],
  { countsNewExamples }: { countsNewExamples: boolean },
): Promise<Traceable[]> {
  const syntax = new Syntax(readGrammar);
  const found: Traceable[] = [];
  for (const change of files) {
    if (!isSource(change.path) || concernsTests(change.path) || isBinary(change.after!)) continue;
    const source = sourceOf(change, targets);
    if (!countsNewExamples) source[0] = withoutNewExamples(...source);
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

/** What a traced run tells of: calling any of its functions reaches it, or, with none, loading its file. */
export interface Unit extends Subject {
  file: Traceable;
  subject: Subject;
}

export const unitsOf = (traceables: readonly Traceable[], { byFunction }: { byFunction: boolean }): Unit[] =>
  traceables.flatMap((file) =>
    file.subjects.flatMap((subject) => {
      const { functions } = subject;
      if (functions.length === 0 || (!byFunction && functions.length > 1)) {
        return [{ ...subject, file, subject }];
      }
      return functions.map((item) => (
        { name: `${file.change.path}#${symbolOf(item)}`, functions: [item], file, subject }
      ));
    })
  );

const addsExit = ({ before, after }: FileChange): boolean =>
  countOf(textOf(after), /exit\(/gi) > countOf(textOf(before), /exit\(/gi);

/**
 * Whether the change adds code that runs its new code as the file loads, and to no purpose that a test could check:
 * an example, a value that neither the file nor the `tests` use, or an initializer that may exit.
 */
function callsItself(
  { change, outline: { text, items, language }, subjects }: Traceable,
  tests: string,
): boolean {
  if (addsExit(change) && items.some(({ name }) => name === language.initializer)) return true;
  const names = subjects.flatMap(({ functions }) => functions.map(({ path }) => path[0]!));
  const isIdle = ({ kind, name, start, end }: Item): boolean =>
    kind === "statement" ||
    (kind === "value" && !mentions(`${text.slice(0, start)}\n${text.slice(end)}\n${tests}`, name));
  return items.filter(isIdle).map(({ code }) => slice(text, code)).some((code) =>
    !textOf(change.before).includes(code) && names.some((name) => code.includes(`${name}(`))
  );
}

/** The files as they tell of their units, which are numbered in order. */
export function tracedVersion(
  units: readonly Unit[],
  setup: Pick<Trace, "log" | "scripts" | "onlyWatches">,
  tests: string,
): FileChange[] {
  const numbered = units.map((unit, id) => ({ ...unit, id }));
  return [...Map.groupBy(numbered, ({ file }) => file)].map(([file, own]) => {
    const { change, outline } = file;
    const trace = {
      ...setup,
      unitCount: units.length,
      path: change.path,
      units: own,
      callsItself: callsItself(file, tests),
      mayExit: addsExit(change),
    };
    return withText(change, applyEdits(outline.text, outline.language.tracer!.edits(outline, trace)));
  });
}
