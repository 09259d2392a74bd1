import { posix } from "node:path";
import { invalid } from "../../core/errors.ts";
import { isBinary } from "../../text/encoding.ts";
import { isUnder, type Snapshot } from "../../workspace/snapshot.ts";

const VENDORED = /(?:^|\/)(?:vendor|_vendor|vendored|third[_-]party|bower_components|dist|Pods|\.yarn)\//;
const MADE_BY_A_TOOL =
  /(?:\.lock|\.lockb|[.-]lock\.(?:json|yaml)|shrinkwrap\.json|go\.sum|\.min\.(?:js|css)|\.(?:js|css)\.map|\.pb\.go|_pb2(?:_grpc)?\.pyi?|[._]generated\.\w+|\.snap)$/;
/** The marks that Go, and most other generators, put in a file's opening comment. */
const SAYS_GENERATED = /^[\s#/*<!;-]+(?:.*\bgenerated\b.*\bdo not (?:edit|modify)\b|@generated\b)/im;
const LIMITS_LEX = /^\.(?:agentignore|lex\.yaml)$/;
const HEADER_BYTES = 1000;

/** As in a `.gitignore`, a folder stands for all in it, and a glob with no slash matches at any depth. */
const matches = (glob: string, path: string): boolean =>
  isUnder(glob, path) || [glob, `${glob}/**`].some((each) => posix.matchesGlob(path, each)) ||
  (!glob.includes("/") && glob.includes("*") && posix.matchesGlob(posix.basename(path), glob));

/**
 * The files that a task may change: those that `in` names, or else the project's own. A glob that starts with `!`
 * leaves files out. Node's globs read the environment, so the Worker cannot call this.
 */
export async function pathsInReach(files: Snapshot, within: readonly string[] = []): Promise<string[]> {
  const globs = within.filter((glob) => !glob.startsWith("!"));
  const excluded = within.filter((glob) => glob.startsWith("!")).map((glob) => glob.slice(1));
  const all = await files.list(
    () => true,
    (path) => globs.length === 0 || globs.some((glob) => matches(glob, path)),
  );
  const idle = globs.find((glob) => !all.some((path) => matches(glob, path)));
  if (idle) {
    throw invalid(
      `in: ${idle} matches no file`,
      "Write the glob from the repository's root; ignored files never match.",
    );
  }
  // A file that is not the project's own is taken only by a glob that can mean nothing else.
  const isForeign = (path: string): boolean =>
    [VENDORED, MADE_BY_A_TOOL, LIMITS_LEX].some((kind) => kind.test(path));
  const asksForThem = globs.filter((glob) => all.every((path) => isForeign(path) || !matches(glob, path)));
  return all.filter((path) =>
    !excluded.some((glob) => matches(glob, path)) &&
    (!isForeign(path) || asksForThem.some((glob) => matches(glob, path)))
  );
}

/** Reads the files that a task may change. */
export class Reach {
  readonly paths: ReadonlySet<string>;

  constructor(
    readonly files: Snapshot,
    paths: readonly string[],
    private readonly within: readonly string[] = [],
  ) {
    this.paths = new Set(paths);
  }

  /** Null for any other file, and for one that is binary, too big, holds secrets, or is generated and not named. */
  async read(path: string): Promise<Uint8Array | null> {
    const bytes = this.paths.has(path) ? await this.files.read(path).catch(() => null) : null;
    if (!bytes || isBinary(bytes)) return null;
    const isGenerated = SAYS_GENERATED.test(new TextDecoder().decode(bytes.subarray(0, HEADER_BYTES)));
    return isGenerated && !this.within.includes(path) ? null : bytes;
  }
}
