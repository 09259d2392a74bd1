import type { Candidate } from "../../candidate/candidate.ts";
import type { TaskFiles } from "../tools/files.ts";
import type { Call, ToolResult } from "../tools/tool.ts";

/** Where a task's edits go and its commands run. Closing it ends whatever is still running. */
export interface Workplace extends TaskFiles, AsyncDisposable {
  /** Whether edits go to the user's own files. */
  readonly inPlace: boolean;
  /** Opened when it is first needed, since many tasks only read. */
  candidate(): Promise<Candidate>;
  /** Deals with the files that a command wrote, and says what became of them. */
  settle(call: Call): Promise<Omit<ToolResult, "ok">>;
  /** Runs, or refuses, a git command that changes something. */
  changeGit(call: Call, command: string): Promise<ToolResult>;
}
