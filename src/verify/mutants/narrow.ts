import { posix } from "node:path";
import { shellQuote } from "../../core/platform.ts";
import type { Checks } from "../../packet/packet.ts";
import type { Snapshot } from "../../workspace/snapshot.ts";
import { anyRunner, RUNNERS } from "../runners/registry.ts";
import type { Runner } from "../runners/runner.ts";
import { stepsOf } from "../tests/reach.ts";
import { holdsTests } from "../tests/test_paths.ts";

/** The runners that a command starts, itself or through a script, among those that lex can write tests for. */
export async function runnersOf(files: Snapshot, command: string, cwd: string): Promise<Runner[]> {
  const lines = (await stepsOf(files, command, cwd)).map(({ words }) => words.join(" "));
  return RUNNERS.filter((runner) => runner.authoring && lines.some((line) => runner.command?.test(line)));
}

/** A runner's arguments, less the test files and folders among them. */
async function withoutPaths(files: Snapshot, cwd: string, words: string): Promise<string> {
  let kept = "";
  for (const [spaced, word] of words.matchAll(/\s*((?:"[^"]*"|'[^']*'|\S)+)/g)) {
    const previous = kept.split(" ").at(-1)!;
    const isValue = anyRunner("filterFlag", kept) || anyRunner("otherPathFlag", previous) ||
      anyRunner("suiteFlag", previous) || /^(?:-|discover$)/.test(word!) || /^-[tp]$/.test(previous);
    const path = posix.join(cwd, word!.replace(/["']/g, "").replace(/::.*|\.\.\.$/, ""));
    const found = isValue ? undefined : await files.lookUp(path);
    if (!found || !(found.isFolder || holdsTests(found.path))) kept += spaced;
  }
  return kept;
}

/** A command that runs only these test files, or few others. Undefined unless the packet's is one call of one runner. */
export async function narrowedTo(
  files: Snapshot,
  { test, cwd }: Pick<Checks, "test" | "cwd">,
  paths: readonly string[],
): Promise<string | undefined> {
  const [command] = test;
  if (!command || test.length > 1 || /[|&;<>`(\n]/.test(command)) return undefined;
  const [steps, [runner]] = [await stepsOf(files, command, cwd), await runnersOf(files, command, cwd)];
  if (!runner || steps.length > 1 || steps[0]!.cwd !== cwd) return undefined;
  const quoted = paths.map((path) => shellQuote(posix.relative(`/${cwd}`, `/${path}`).replace(/^-/, "./-")));
  const selection = runner.authoring!.select(quoted, steps[0]!.words.join(" "));
  if (selection === undefined) return undefined;
  const call = runner.command!.exec(command);
  if (call) {
    const end = call.index + call[0].length;
    return `${command.slice(0, end)}${await withoutPaths(files, cwd, command.slice(end))} ${selection}`;
  }
  const joint = RUNNERS.map((each) => each.beforeArguments?.(command)).find((text) => text !== undefined);
  return joint === undefined ? undefined : `${command}${joint} ${selection}`;
}
