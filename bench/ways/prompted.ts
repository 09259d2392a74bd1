import { fenced } from "../../src/core/text.ts";
import { fenceLanguage } from "../../src/syntax/languages/registry.ts";
import { chat } from "../../src/model/chat.ts";
import { hasCode } from "../../src/model/errors.ts";
import { fileWith, type Task } from "../sets/task.ts";
import { untilPassing, type Way } from "./way.ts";

interface Form {
  prompt(task: Task): string[];
  answer(task: Task): string;
  fileFrom(task: Task, code: string): string;
}

const block = (path: string, code: string): string => fenced(code, fenceLanguage(path));

/** One request an attempt, whose first fenced block is the answer. */
const prompted = (form: Form): Way => ({
  rightReply: (task) => block(task.path, form.answer(task)),
  solve: (trial) =>
    untilPassing(trial, async (feedback) => {
      const { task, project, model, signal } = trial;
      const content = [...form.prompt(task), feedback].filter(Boolean).join("\n\n");
      const request = {
        messages: [{ role: "user" as const, content }],
        maxOutputTokens: model.contextTokens,
      };
      const reply = await chat(model, request, signal).catch((error) => {
        if (!hasCode(error, "context_overflow")) throw error;
      });
      if (!reply) return "too_big";
      const code = /^(`{3,}).*\n([^]*?)^\1/m.exec(reply.content)?.[2];
      if (!code) return reply.stopReason === "stop" ? "no_code" : "cut_off";
      await project.write({ [task.path]: form.fileFrom(task, code) });
    }),
});

export const wholeFile = prompted({
  prompt: (task) => [
    `${task.path}:\n${block(task.path, fileWith(task, task.broken))}`,
    `${task.shown.path}:\n${block(task.shown.path, task.shown.text)}`,
    `${task.goal} Reply with the whole new ${task.path} in one fenced block.`,
  ],
  answer: (task) => fileWith(task, task.right),
  fileFrom: (_task, code) => code,
});

export const bare = prompted({
  prompt: ({ path, broken, shown, goal }) => [
    block(path, broken),
    `Its test:\n${block(shown.path, shown.excerpt)}`,
    `${goal} Reply with only the function, in one fenced block.`,
  ],
  answer: ({ right }) => right,
  fileFrom: fileWith,
});
