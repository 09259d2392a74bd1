import { serveTasks, type Task } from "../../src/core/confined.ts";
import { applyReply, type ReplyOutcome } from "../../src/edit/apply_reply.ts";
import { conventionsFor } from "../../src/context/conventions.ts";
import type { SourceFile } from "../../src/syntax/scope.ts";
import { Syntax } from "../../src/syntax/parsers.ts";

export type EditTask = Task<
  { file: SourceFile; reply: string }[],
  { outcome: ReplyOutcome; conventions: string }[],
  { readGrammar(name: string): Promise<Uint8Array> }
>;

const edit: EditTask = (inputs, host) => {
  const syntax = new Syntax(host.readGrammar);
  return Promise.all(inputs.map(async ({ file, reply }) => ({
    outcome: await applyReply(syntax, { reply, goal: "", files: [file] }),
    conventions: await conventionsFor(file.path, () => Promise.resolve(null)),
  })));
};

serveTasks({ draft: () => Promise.resolve({ default: edit }) } as Parameters<typeof serveTasks>[0]);
