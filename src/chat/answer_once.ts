import type { Job } from "../core/job.ts";
import { Controller } from "./controller.ts";
import { isCommand } from "./commands/table.ts";
import type { Front } from "./session/front.ts";
import { ChatSession, type ChatSessionOptions } from "./session/session.ts";

/** One message or command with no screen. The answer goes to `print`, and progress to the job's events. */
export async function answerOnce(
  job: Job,
  text: string,
  options: ChatSessionOptions,
  output: { print(text: string): void; remark(text: string): void; table(rows: string[][]): string },
): Promise<void> {
  const tell = isCommand(text.trim()) ? output.print : output.remark;
  let answer = "";
  let replaying = false;
  const front: Front = {
    show(event) {
      switch (event.type) {
        case "chat_opened":
          return void (replaying = true);
        case "notice":
          return job.signal.aborted ? undefined : tell(event.text);
        case "listing":
          return tell(`${event.title}\n${output.table(event.rows)}`);
        case "diff":
          return tell(`${event.title}\n${event.diff}`);
        case "reply_finished":
          return void (answer = replaying ? "" : event.text);
        case "user_said":
        case "recalled":
        case "problem":
        case "state_changed":
          return;
        default:
          if (!replaying) job.emit(event);
      }
    },
  };
  await using session = await ChatSession.open(job, front, options);
  const controller = new Controller(session);
  controller.enter(text);
  await controller.idle();
  if (controller.failure) throw controller.failure;
  if (answer) output.print(answer);
  await session.memory.settled();
}
