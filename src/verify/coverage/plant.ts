import { languageOf } from "../../syntax/languages/registry.ts";
import type { Syntax } from "../../syntax/parsers.ts";
import { probePoints } from "../../syntax/probes.ts";
import { encodeSource } from "../../text/encoding.ts";
import { applyEdits } from "../../text/spans.ts";
import type { FileChange } from "../../workspace/change.ts";
import { belongsToTests } from "../tests/test_paths.ts";

export interface CodeFile {
  path: string;
  bytes: Uint8Array;
  text: string;
}

/** Where a run of statements begins, as an offset in its file's text. */
export interface ProbedPoint {
  path: string;
  at: number;
}

/** The files, made to write to `log` what each test runs. A probe's number is its index in `points`. */
export async function plantProbes(
  syntax: Syntax,
  files: readonly CodeFile[],
  log: string,
): Promise<{ changes: FileChange[]; points: ProbedPoint[] }> {
  const changes: FileChange[] = [];
  const points: ProbedPoint[] = [];
  for (const [tag, file] of files.entries()) {
    const { path, bytes, text } = file;
    const { probing } = languageOf(path, text);
    using tree = probing && (await syntax.treesFor(file))?.(text);
    if (!probing || !tree) continue;
    const root = tree.rootNode;
    const isTest = belongsToTests(path);
    const probes = (isTest ? [] : probePoints(root, probing)).filter((node) => !node.parent!.hasError)
      .map((node) => ({ node, id: points.push({ path, at: node.startIndex }) - 1 }));
    const edits = isTest
      ? probing.markTests?.(root, path)
      : probes.length > 0 && probing.plant(root, probes, { text, tag, log: JSON.stringify(log) });
    if (edits) {
      changes.push({ path, before: bytes, after: encodeSource(applyEdits(text, edits), bytes, path) });
    }
  }
  return { changes, points };
}
