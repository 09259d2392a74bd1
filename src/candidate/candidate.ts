import type { ProcessResult, RunningProcess } from "../core/process.ts";
import type { FileChange } from "../workspace/change.ts";

export type Sandbox = "bubblewrap" | "landlock" | "sandbox-exec" | "none";

export interface CommandOptions {
  /** From the root. */
  cwd?: string;
  timeoutMs?: number;
  signal?: AbortSignal;
  maxOutputBytes?: number;
  /** For `run`: is given a way to read the output so far, once the command has started. */
  onStart?(outputSoFar: () => string): void;
}

/**
 * The repository as a change would leave it, inside its sandbox. Nothing done here reaches the user's tree.
 * Paths start at the root and have passed the guard. What a command writes stays until `reset`.
 */
export interface Candidate extends AsyncDisposable {
  readonly kind: "overlay" | "mirror" | "relocated";
  readonly sandbox: Sandbox;
  /** Where commands find the repository's root. */
  readonly root: string;
  /** Ends what is running, and makes it the repository as it is now, plus exactly these changes. */
  reset(changes: readonly FileChange[]): Promise<void>;
  /** Null removes the file. Throws for one whose secrets are masked, such as `.env`. */
  write(path: string, content: Uint8Array | null, mode?: number): Promise<void>;
  /** Null when there is no such plain file. Never follows a link out of the candidate. */
  read(path: string): Promise<Uint8Array | null>;
  /**
   * Runs a shell command to its end, and throws only when a signal aborts or the disk is full. Its output spells the root as the
   * user knows it, with granted values masked.
   */
  run(command: string, options?: CommandOptions): Promise<ProcessResult>;
  /** Starts a command that goes on beside later ones, on the same loopback, until stopped or closed. */
  start(command: string, options?: CommandOptions): Promise<RunningProcess>;
  /** A port on the host's loopback that leads to `port` on the candidate's, for as long as it is open. */
  reach(port: number): Promise<number>;
  /** How its files differ from the repository's, but for build output and ignored files that commands made. */
  diff(wanted?: (path: string) => boolean): Promise<FileChange[]>;
}
