import type { Remote } from "../../core/confined.ts";
import { readBlocks } from "../../edit/reply/blocks.ts";
import { withoutReasoning } from "../../edit/reply/reasoning.ts";
import { hashOf } from "../../workspace/change.ts";
import { Borrower } from "../borrower.ts";
import type { SitesHost, SitesInput } from "./host.ts";
import type { SiteAnswer, SiteQuestion } from "./hunt.ts";
import type { Site } from "./site.ts";
import type { WovenFile } from "./weave.ts";

/** What follows the first block is talk, unless that block only holds imports or repeats the question. */
function isComplete(content: string, asked: string): boolean {
  const last = readBlocks(withoutReasoning(content).split("\n")).at(-1);
  const code = last?.closed && last.code.replace(/\s+/g, "");
  return !!code && !asked.replace(/\s+/g, "").includes(code) &&
    !last.code.trim().split("\n").every((line) => /^\s*(import|from|use|#include|using)\b|^\s*$/.test(line));
}

/** Puts questions to the model, or answers them from an earlier run. */
export class SiteAsker {
  readonly #replies = new Map<string, string>();
  /** The last reply at each site, and those that were set aside because they failed the tests. */
  readonly #last = new Map<string, string>();
  readonly #aside = new Map<string, string>();
  readonly #failures = new Map<string, number>();
  readonly #borrower: Borrower;

  constructor(
    private readonly host: Remote<SitesHost>,
    input: SitesInput,
    signal: AbortSignal,
  ) {
    this.#borrower = new Borrower(host, input.deadline, signal);
    for (const { site, reply } of input.remembered) {
      if (reply !== undefined) this.#replies.set(site, reply);
      else {
        this.#replies.delete(site);
        this.#failures.set(site, (this.#failures.get(site) ?? 0) + 1);
      }
    }
  }

  /** Names a site by the code around it, so that it is known again after edits elsewhere. */
  nameOf({ path, line, rule, message }: Site, file: WovenFile): string {
    const around = file.lines.slice(Math.max(0, line - 2), line + 1).map(({ text }) => text);
    return hashOf(JSON.stringify([path, rule, message.replace(/\d+/g, ""), around])).slice(0, 24);
  }

  /** Sites go in this order: those with an answer in hand first, and those that failed in earlier runs last. */
  priority(name: string): number {
    return this.#replies.has(name) ? -1 : this.#failures.get(name) ?? 0;
  }

  /** Undefined when the time ran out first. */
  async ask(
    question: SiteQuestion,
    name: string,
    file: WovenFile,
    isRetry: boolean,
    slot: number,
  ): Promise<SiteAnswer | undefined> {
    const known = this.#replies.get(name);
    this.#replies.delete(name);
    if (known !== undefined) {
      this.#last.set(name, known);
      return await question.read(known);
    }

    const { messages, opening, span } = question;
    const reply = await this.#borrower.ask(
      {
        messages,
        opening,
        maxOutputTokens: question.maxOutputTokens,
        // A reply that starts as code is the answer, even if it changes nothing.
        isComplete: (content) =>
          isComplete(
            content,
            opening && content.startsWith(opening) ? "" : file.text.slice(span.start, span.end),
          ),
      },
      isRetry || this.#failures.has(name),
      slot,
    );
    if (reply === "out_of_time") return undefined;
    if (reply === "unanswerable") return { problem: "The server could not answer this question." };
    if (reply.stopReason !== "stop") {
      return { problem: reply.fault ?? "Your reply was too long. Write only the code." };
    }
    this.#last.set(name, reply.content);
    await this.host.remember({ version: 1, site: name, reply: reply.content });
    return await question.read(reply.content);
  }

  forget(name: string, setAside = false): Promise<void> {
    if (setAside) this.#aside.set(name, this.#last.get(name)!);
    return this.host.remember({ version: 1, site: name });
  }

  /** Answers the next question about this site with the reply that was set aside. */
  recall(name: string): void {
    this.#replies.set(name, this.#aside.get(name)!);
  }
}
