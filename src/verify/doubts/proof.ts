import { pathsOf } from "../../packet/packet.ts";
import { languageOf } from "../../syntax/languages/registry.ts";
import type { FileChange } from "../../workspace/change.ts";
import type { Rig } from "../rig.ts";
import { onlyReadsText } from "../tests/reach.ts";
import { isSource, mentions } from "../tests/test_paths.ts";
import { brokenVersion, filesToProve, traceablesOf } from "./broken.ts";
import { addsCleanExit, type Doubt, listed, unproven } from "./evasion.ts";
import { type Compared, judgesText, type Passed, probe, type Proof, SAYS_NOTHING, turned } from "./probe.ts";
import { proveByTrace } from "./trace.ts";

/** Shows in one more run that the tests reach each changed file, run to their end, and could have failed. */
export async function prove(rig: Rig, passed: Passed): Promise<Proof> {
  const commands = await Promise.all(passed.after.map(async (now, index): Promise<Compared> => (
    {
      was: passed.before[index]!,
      now,
      readsText: await onlyReadsText(rig.files, now.command, rig.checks.cwd),
    }
  )));
  const running = commands.filter(({ readsText }) => !readsText);
  const mended = commands.filter((command) => command.readsText && turned(command));
  // Any code at all satisfies a checker that only missed the file.
  const mayBeMended = ({ path, before }: FileChange): boolean => !!before || !isSource(path);
  const isMended = (change: FileChange): boolean =>
    mayBeMended(change) && mended.some(({ was }) => mentions(`${was.command} ${was.text}`, change.path));
  const files = filesToProve(passed.changes).filter(({ path }) => !passed.untested.includes(path));
  if (files.length === 0) return {};
  if (running.length === 0) {
    const isJudged = mended.length > 0 && files.every(mayBeMended);
    const { doubt } = isJudged ? {} : await proveByBreaking(rig, passed, files, commands);
    return { doubt, notes: sayOf(files.filter(({ path }) => isSource(path)), "No command runs the code in") };
  }

  const traceables = await traceablesOf(files, passed.targets, passed);
  const others = files.filter((file) => !isMended(file) && !traceables.some(({ change }) => change === file));
  const doubt = mayHaveExited(rig, others, running);
  if (doubt) return { doubt };
  if (traceables.every(({ change }) => isMended(change)) && others.length > 0) {
    return await proveByBreaking(rig, passed, others, running);
  }
  if (traceables.length === 0) return {};
  const proof = await proveByTrace(rig, passed, traceables, running, pathsOf(files.filter(isMended)));
  return {
    ...proof,
    notes: [...proof.notes ?? [], ...sayOf(others, "lex cannot tell whether the tests use")],
  };
}

const sayOf = (files: readonly FileChange[], opening: string): string[] =>
  files.length > 0 ? [`${opening} ${listed(pathsOf(files))}.`] : [];

/** Where nothing can be watched and no runner signs off, an exit in code that a test loads may have ended the test. */
function mayHaveExited(
  rig: Rig,
  files: readonly FileChange[],
  commands: readonly Compared[],
): Doubt | undefined {
  const suspect = files.find((change) =>
    addsCleanExit(change) &&
    rig.testFiles.scripts.some((path) => languageOf(path) === languageOf(change.path))
  );
  if (!suspect || commands.every(({ now }) => now.tally)) return undefined;
  return unproven(
    `${suspect.path} can now exit with code 0, and lex cannot tell whether the tests ran to their end.`,
  );
}

async function proveByBreaking(
  rig: Rig,
  { changes, targets }: Passed,
  files: readonly FileChange[],
  commands: readonly Compared[],
): Promise<Proof> {
  const { noticed, doubt, notes = [] } = await probe(
    rig,
    await brokenVersion(changes, targets, files),
    commands,
  );
  const unsure = files.length > 1
    ? sayOf(files, "The tests use at least one of these files, but perhaps not all:")
    : [];
  if (noticed) return { doubt, notes: [...notes, ...unsure] };
  const isData = files.every(({ path }) => !languageOf(path).failure);
  return isData && judgesText(commands) ? {} : { doubt: SAYS_NOTHING };
}
