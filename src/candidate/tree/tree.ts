import type { Env } from "../../core/platform.ts";
import type { Candidate } from "../candidate.ts";
import type { PlainFile } from "../plain_files.ts";
import type { Rule } from "../sandbox/rules.ts";
import type { Survey } from "../survey.ts";

/** Asks a command in the candidate which of these paths it cannot find. */
export type Missing = (paths: string[]) => Promise<string[]>;

export interface ChangeSearch {
  /** The repository's own files. */
  known: readonly string[];
  /** Whether a folder can hold anything of interest. */
  enter(folder: string): boolean;
  missing: Missing;
}

/** A candidate's files, as kept on the host. While a command runs, only `changed` may be called. */
export interface Tree extends Disposable {
  readonly kind: Candidate["kind"];
  /** Where commands find the root. */
  readonly path: string;
  rules(): Rule[];
  /** The variables that must differ from `env` for commands to run this tree's code. */
  redirect(env: Env): Env;
  /** Makes it the repository as it is now. */
  restore(survey: Survey): void | Promise<void>;
  write(path: string, content: Uint8Array | null, mode?: number): void;
  read(path: string, missing: Missing): PlainFile | null | Promise<PlainFile | null>;
  /** Paths that were written or removed since `restore`. */
  changed(search: ChangeSearch): string[] | Promise<string[]>;
}
