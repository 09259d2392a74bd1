import { plural } from "../core/text.ts";
import { isSource } from "../verify/tests/test_paths.ts";
import { type Snapshot, textOf } from "../workspace/snapshot.ts";

/** `path:12` or `path:12-20`, but not the host and port of an address. */
const CITATION = /(?<![\p{L}\p{N}_/.:@-])([\p{L}\p{N}_./-]*[\p{L}\p{N}_-]):(\d+)(?:[-–](\d+))?\b/gu;
const MAX_CITATIONS = 50;

/** The files that a citation may mean. `upTo` is the answer up to the citation's colon. */
async function filesMeant(
  files: Snapshot,
  paths: readonly string[],
  written: string,
  upTo: string,
): Promise<string[]> {
  // A name with a space or a bracket, such as `app/[id]/page.tsx`, is longer than what the pattern takes.
  const longer = paths.filter((path) => path.length > written.length && upTo.endsWith(path));
  if (longer.length > 0) return longer;
  const exact = await files.lookUp(written);
  // A model often gives only the end of a path.
  return exact && !exact.isFolder ? [exact.path] : paths.filter((path) => path.endsWith(`/${written}`));
}

/** A warning that lists each `path:line` in an answer that names no line of the repository, if there is one. */
export async function checkCitations(files: Snapshot, answer: string): Promise<string | undefined> {
  const citations = new Map([...answer.matchAll(CITATION)].map((match) => [match[0], match]));
  if (citations.size === 0) return undefined;
  const paths = await files.pathsUnder(".");
  const problems: string[] = [];
  for (const match of [...citations.values()].slice(0, MAX_CITATIONS)) {
    const [cited, written = "", first, last = first] = match;
    const meant = await filesMeant(files, paths, written, answer.slice(0, match.index + written.length));
    if (meant.length === 0) {
      // `localhost:8080` and `12:30` are no citations.
      if (isSource(written) || /\/[^/]*\.[a-z]\w*$/i.test(written)) problems.push(`${cited} (no such file)`);
      continue;
    }
    const counts = await Array.fromAsync(
      meant,
      async (path) => textOf(await files.bytes(path)).match(/[^\n]*\n|[^\n]+/g)?.length ?? 0,
    );
    const most = Math.max(...counts);
    if (Number(first) < 1 || Number(last) > most) {
      problems.push(`${cited} (the file has ${plural(most, "line")})`);
    }
  }
  if (problems.length > 0) return `The answer cites what is not there: ${problems.join(", ")}.`;
}
