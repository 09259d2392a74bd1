import { plural } from "../core/text.ts";
import { isSource } from "../verify/tests/test_paths.ts";
import type { Snapshot } from "../workspace/snapshot.ts";

/** `path:12` or `path:12-20`, but not the host and port of an address. */
const CITATION = /(?<![\w/.:@-])([\w./-]*[\w-]):(\d+)(?:[-–](\d+))?\b/g;
const MAX_CITATIONS = 50;

/** What is wrong with each `path:line` in an answer that names no line of the repository. */
export async function falseCitations(files: Snapshot, answer: string): Promise<string[]> {
  const citations = new Map([...answer.matchAll(CITATION)].map((match) => [match[0], match]));
  if (citations.size === 0) return [];
  const paths = await files.pathsUnder(".");
  const problems: string[] = [];
  for (const [cited, written = "", first, last = first] of [...citations.values()].slice(0, MAX_CITATIONS)) {
    const exact = await files.lookUp(written);
    // A model often gives only the end of a path.
    const meant = exact && !exact.isFolder
      ? [exact.path]
      : paths.filter((path) => path.endsWith(`/${written}`));
    if (meant.length === 0) {
      // `localhost:8080` and `12:30` are no citations.
      if (isSource(written) || /\/[^/]*\.[a-z]\w*$/i.test(written)) problems.push(`${cited} (no such file)`);
      continue;
    }
    const counts = await Array.fromAsync(
      meant,
      async (path) => (await files.text(path)).match(/.*\n|.+/g)?.length ?? 0,
    );
    const most = Math.max(...counts);
    if (Number(first) < 1 || Number(last) > most) {
      problems.push(`${cited} (the file has ${plural(most, "line")})`);
    }
  }
  return problems;
}
