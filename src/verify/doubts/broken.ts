import { readGrammar } from "../../core/runtime.ts";
import { breakTarget } from "./break_target.ts";
import { decodeSource, encodeSource, isBinary } from "../../text/encoding.ts";
import { Syntax } from "../../syntax/parsers.ts";
import type { Target } from "../../packet/packet.ts";
import type { FileChange } from "../../workspace/change.ts";
import { belongsToTests, isTestConfiguration } from "../tests/test_paths.ts";

/**
 * The change with its targets broken. Broken tests or configuration fail whatever the code does, so they are
 * broken only when nothing else changed.
 */
export async function brokenVersion(
  changes: readonly FileChange[],
  targets: readonly Target[],
): Promise<FileChange[]> {
  const syntax = new Syntax(readGrammar);
  const written = changes.filter(({ after }) => after);
  const code = written.filter(({ path }) => !belongsToTests(path) && !isTestConfiguration(path));
  const broken: FileChange[] = [];
  for (const change of changes) {
    const { path, before, after } = change;
    if (!after || !(code.length > 0 ? code : written).includes(change)) broken.push(change);
    else if (isBinary(after)) broken.push({ ...change, after: new Uint8Array() });
    else {
      const own = targets.filter((target) => target.path === path);
      const file = { path, text: decodeSource(after, path), targets: own };
      const original = before && !isBinary(before) ? decodeSource(before, path) : undefined;
      broken.push({ ...change, after: encodeSource(await breakTarget(syntax, file, original), after, path) });
    }
  }
  return broken;
}
