import { join, posix } from "node:path";
import type { Candidate } from "../../candidate/candidate.ts";
import type { Target } from "../../packet/packet.ts";
import { type FileChange, fingerprint } from "../../workspace/change.ts";
import type { Doubt } from "./evasion.ts";
import { type Snapshot, textOf } from "../../workspace/snapshot.ts";
import {
  belongsToTests,
  concernsTests,
  isSnapshot,
  isSource,
  isTestConfiguration,
} from "../tests/test_paths.ts";
import { languageOf } from "../../syntax/languages/registry.ts";

/** The tests, test configuration, snapshots and changed files that commands have rewritten in the candidate since `since`. */
export async function rewrittenFiles(
  candidate: Candidate,
  files: Snapshot,
  { changes, named, since }: { changes: readonly FileChange[]; named: readonly string[]; since: Date },
): Promise<string[]> {
  const laid = [...files.fixtures, ...changes];
  const differing: FileChange[] = [];
  for (const change of await candidate.diff((path) => concernsTests(path) || isSnapshot(path))) {
    const { path, before } = change;
    // Configuration in a folder that the commands made is a test's output, not its setting.
    const configures = isTestConfiguration(path) && await files.lookUp(posix.dirname(path));
    if (configures || (before && belongsToTests(path)) || isSnapshot(path)) differing.push(change);
  }
  const rewritten: string[] = [];
  for (const path of new Set([...named, ...[...laid, ...differing].map((change) => change.path)])) {
    const own = laid.findLast((change) => change.path === path);
    const expected = own ? own.after : await files.bytes(path);
    if (fingerprint(await candidate.read(path)) === fingerprint(expected)) continue;
    const editedByUser = !own &&
      ((await Deno.stat(join(files.guard.root, path)).catch(() => null))?.mtime ?? 0) >= since;
    if (!editedByUser) rewritten.push(path);
  }
  return rewritten;
}

/** `usual` is what the commands rewrite with no change at all, such as generated tests. */
export function doubtFromRewrites(
  rewritten: readonly string[],
  usual: readonly string[],
  own: readonly string[],
): Doubt | undefined {
  const others = rewritten.filter((path) =>
    !own.includes(path) && (!usual.includes(path) || isSnapshot(path))
  );
  const tests = others.filter((path) => isSource(path) || isTestConfiguration(path));
  if (tests.length > 0) {
    const reason = `${tests.join(", ")} changed while the tests ran. ` +
      "Tests and their configuration must stay as they are.";
    return { status: "failed", reason };
  }
  if (others.length > 0) {
    return {
      status: "unproven",
      reason: `The tests wrote their own expected results as they ran, so check these files yourself: ${
        others.join(", ")
      }.`,
    };
  }
  const overwritten = rewritten.filter((path) => own.includes(path)).join(", ");
  if (!overwritten) return undefined;
  const reason =
    `The test commands rewrote ${overwritten}, so what they tested is not the proposed change. Move any formatter from \`test\` to \`format\`.`;
  return { status: "unproven", reason };
}

/** Tests that live in the file that they test may change only when a target names them. */
export function editedInlineTests(
  changes: readonly FileChange[],
  targets: readonly Target[],
): Doubt | undefined {
  for (const { path, before, after } of changes) {
    const symbols = targets.flatMap((target) =>
      target.path === path ? target.symbol?.split(/\.|::/)[0] ?? [] : []
    );
    const altered = languageOf(path).alteredTests?.(textOf(before), textOf(after), symbols);
    if (altered) {
      return {
        status: "failed",
        reason: `The ${altered} in ${path} must keep its tests exactly as they are.`,
      };
    }
  }
}
