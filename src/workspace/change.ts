import { createHash } from "node:crypto";

/** One file's part in a change. Null means that the file does not exist on that side. */
export interface FileChange {
  /** From the root, with forward slashes. */
  path: string;
  before: Uint8Array | null;
  after: Uint8Array | null;
  /** Permission bits afterwards. Unset, an existing file keeps its own. */
  mode?: number;
}

export const hashOf = (content: Uint8Array | string): string =>
  createHash("sha256").update(content).digest("hex");

/** The hash of a file's content, or null for a file that does not exist. */
export const fingerprint = (content: Uint8Array | null): string | null => content && hashOf(content);

/** Equal for two lists of changes that leave the same files behind. */
export const outcomeKey = (changes: readonly FileChange[]): string =>
  JSON.stringify(changes.map(({ path, after, mode }) => [path, fingerprint(after), mode]));

/** `later` laid over `earlier`, as one change. */
export function combine(earlier: readonly FileChange[], later: readonly FileChange[]): FileChange[] {
  const byPath = new Map(earlier.map((change) => [change.path, change]));
  for (const change of later) {
    const first = byPath.get(change.path);
    byPath.set(change.path, first ? { ...first, ...change, before: first.before } : change);
  }
  return [...byPath.values()];
}

export const isChange = ({ before, after, mode }: FileChange): boolean =>
  fingerprint(before) !== fingerprint(after) || (after !== null && mode !== undefined);

/** The one permission that git, and so a change, keeps track of. */
export const isExecutable = (mode: number | null | undefined): boolean => ((mode ?? 0) & 0o100) !== 0;
