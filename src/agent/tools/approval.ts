import { invalid } from "../../core/errors.ts";
import { type Call, summarize } from "./tool.ts";
import { untilAborted } from "./until_aborted.ts";

export interface ApprovalRequest extends Call {
  /** What a standing approval is kept under: the tool's name, or `git` for a git command on the real tree. */
  tool: string;
  /** `command` is sandboxed. `unsandboxed`, `git` and `mcp` act with the user's own rights. */
  kind: "write" | "command" | "unsandboxed" | "git" | "mcp" | "extra";
  /** One line, which may be cut short: show `diff`, else `arguments`, before asking. */
  summary: string;
  diff?: string;
}

/** Only true lets the call go ahead. A reason is a no, in words that the model reads. */
export type Approval = boolean | { reason: string };

/** `signal` aborts when the answer is no longer wanted. */
export type Approve = (request: ApprovalRequest, signal: AbortSignal) => Promise<Approval>;

/** Returns when the call may go ahead, and otherwise throws what the model is told. */
export type Permit = (call: Call, kind: ApprovalRequest["kind"], diff?: string) => Promise<void>;

/** Asks about every kind of call but those that are `free`. */
export function permitBy(
  approve: Approve | undefined,
  free: readonly ApprovalRequest["kind"][],
  signal: AbortSignal,
): Permit {
  return async (call, kind, diff) => {
    signal.throwIfAborted();
    if (free.includes(kind)) return;
    if (!approve) {
      throw invalid(
        `${call.tool} needs approval, and nobody is here to give it (--yolo gives it)`,
        "Go on without it.",
      );
    }
    const tool = kind === "git" ? kind : call.tool;
    const asked = approve({ ...call, tool, kind, summary: summarize(call.arguments), diff }, signal);
    const answer = await untilAborted(asked, signal);
    if (answer === true) return;
    const advice = answer ? `They said: ${answer.reason}` : "Do not try it again.";
    throw invalid(`The user declined this ${call.tool} call`, advice);
  };
}
