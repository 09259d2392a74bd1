import type { Approve } from "../../agent/tools/approval.ts";
import type { Store } from "../../store/store.ts";
import type { Front } from "./front.ts";

/** Lets a call through on `--yolo` or a stored "always", and otherwise asks. With nobody to ask, it is refused. */
export function approver(store: Store, front: Front, yolo: boolean): Approve {
  return async (request, signal) => {
    // An "always" for sandboxed commands must not outlive the sandbox.
    const tool = request.kind === "unsandboxed" ? `${request.tool}:unsandboxed` : request.tool;
    if (yolo || store.approvals.list().includes(tool)) return true;
    if (!front.ask) {
      front.show({ type: "warning", message: `${request.tool} needs approval. Add --yolo to give it.` });
      return false;
    }
    const answer = await front.ask.approve(request, signal);
    if (answer === "always") {
      store.approvals.grant(tool);
      front.show({ type: "notice", text: `${tool} is now always allowed here. /approvals takes that back.` });
    }
    return answer === "yes" || answer === "always";
  };
}
