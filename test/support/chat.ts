import type { ApprovalRequest } from "../../src/agent/tools/approval.ts";
import { Controller } from "../../src/chat/controller.ts";
import type { ChatEvent, Consent, Front } from "../../src/chat/session/front.ts";
import { ChatSession, type ChatSessionOptions } from "../../src/chat/session/session.ts";
import type { LexEvent } from "../../src/core/events/event.ts";
import type { Project } from "./project.ts";

/** A chat driven through its controller, by a user whose answers are lined up beforehand. */
export class TestChat implements AsyncDisposable {
  readonly events: (ChatEvent | LexEvent)[] = [];
  readonly approvals: ApprovalRequest[] = [];
  /** The title and content of each confirmation, picker and form. */
  readonly questions: string[] = [];
  readonly answers: (Consent | boolean | string | string[] | undefined | (() => Promise<unknown>))[] = [];
  controller!: Controller;

  static async open(project: Project, options: ChatSessionOptions = {}): Promise<TestChat> {
    const chat = new TestChat();
    const answer = async (question?: string) => {
      if (question) chat.questions.push(question);
      if (chat.answers.length === 0) {
        throw new Error(`Nobody expected this question: ${question ?? "approval"}`);
      }
      const next = chat.answers.shift();
      return (typeof next === "function" ? await next() : next) as never;
    };
    const front: Front = {
      show: (event) => void chat.events.push(event),
      view: { compact: false, reasoning: false, reducedMotion: false },
      ask: {
        approve: (request) => (chat.approvals.push(request), answer()),
        confirm: (title, diff) => answer(`${title}\n${diff}`),
        choose: (title, choices) => answer(`${title}: ${choices.map(({ label }) => label).join(", ")}`),
        form: (title, fields) =>
          answer(`${title}: ${fields.map(({ label, value }) => value ?? label).join(", ")}`),
      },
    };
    chat.controller = new Controller(await ChatSession.open(await project.job(), front, options));
    return chat;
  }

  get session(): ChatSession {
    return this.controller.session;
  }

  /** Enters a line, and returns what the chat said in return, as text. */
  async enter(line: string, ...answers: TestChat["answers"]): Promise<string> {
    const from = this.events.length;
    this.answers.push(...answers);
    this.controller.enter(line);
    await this.controller.idle();
    if (this.answers.length > 0) throw new Error(`${line} asked too few questions:\n${this.said(from)}`);
    return this.said(from);
  }

  said(from = 0): string {
    return this.events.slice(from).flatMap((event) => {
      if (event.type === "notice" || event.type === "reply_finished") return event.text || [];
      if (event.type === "warning") return `warning: ${event.message}`;
      if (event.type === "problem") return `problem: ${event.message}. ${event.fix}`;
      if (event.type === "listing") return event.rows.map((row) => row.join(" | "));
      return event.type === "diff" ? event.diff : [];
    }).join("\n");
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.controller.exit();
    await this.controller.idle();
    await this.session[Symbol.asyncDispose]();
  }
}
