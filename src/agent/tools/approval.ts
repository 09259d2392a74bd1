export interface ApprovalRequest {
  /** The tool call's id, as in its events. */
  id: string;
  /** What a standing approval is kept under: the tool's name, or `git` for a git command on the real tree. */
  tool: string;
  /** `command` is sandboxed. `unsandboxed`, `git` and `mcp` act with the user's own rights. */
  kind: "write" | "command" | "unsandboxed" | "git" | "mcp" | "extra";
  /** One line, which may be cut short: show `diff`, else `arguments`, before asking. */
  summary: string;
  arguments: Record<string, unknown>;
  diff?: string;
}

/** True lets the call go ahead. `signal` aborts when the answer is no longer wanted. */
export type Approve = (request: ApprovalRequest, signal: AbortSignal) => Promise<boolean>;
