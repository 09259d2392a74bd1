import type { Approval, ApprovalRequest } from "../../agent/tools/approval.ts";
import type { Store } from "../../store/store.ts";
import type { Front } from "./front.ts";

/** The command line that a call would run, if it runs one. */
export function commandLineOf({ kind, arguments: args }: Partial<ApprovalRequest>): string | undefined {
  const runs = kind === "command" || kind === "unsandboxed" || kind === "git";
  return runs && typeof args?.command === "string" ? args.command : undefined;
}

/** What the user has allowed: for good, in the store, or until this chat is left. */
export class Consents {
  readonly #forThisChat = new Set<string>();

  constructor(private readonly store: Store, private readonly front: Front, private readonly yolo: boolean) {}

  /** Each is a tool, or a tool and one command line. */
  list(): { grant: string; lasts: "always" | "this chat" }[] {
    return [
      ...this.store.approvals.list().map((grant) => ({ grant, lasts: "always" as const })),
      ...[...this.#forThisChat].map((grant) => ({ grant, lasts: "this chat" as const })),
    ];
  }

  revoke(grant: string): void {
    this.store.approvals.revoke(grant);
    this.#forThisChat.delete(grant);
  }

  leaveChat(): void {
    this.#forThisChat.clear();
  }

  /** Lets a call through on `--yolo` or a grant, and otherwise asks. With nobody to ask, it is refused. */
  async approve(request: ApprovalRequest, signal: AbortSignal): Promise<Approval> {
    const { front, store, yolo } = this;
    // A grant for sandboxed commands must not outlive the sandbox.
    const tool = request.kind === "unsandboxed" ? `${request.tool}:unsandboxed` : request.tool;
    const line = commandLineOf(request);
    const command = line === undefined ? undefined : `${tool} ${line}`;
    if (yolo || this.list().some(({ grant }) => grant === tool || grant === command)) return true;
    if (!front.ask) {
      front.show({ type: "warning", message: `${request.tool} needs approval. Add --yolo to give it.` });
      return false;
    }
    const answer = await front.ask.approve(request, signal) ?? "no";
    if (typeof answer === "object") return answer;
    if (answer === "yes" || answer === "no") return answer === "yes";
    if (answer === "always") store.approvals.grant(tool);
    else this.#forThisChat.add(answer === "chat" ? tool : command!);
    const granted = {
      command: "This command is now allowed for this chat",
      chat: `${tool} is now allowed for this chat`,
      always: `${tool} is now always allowed here`,
    };
    front.show({ type: "notice", text: `${granted[answer]}. /approvals takes that back.` });
    return true;
  }
}
