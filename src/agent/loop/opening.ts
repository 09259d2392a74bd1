import type { Message } from "../../model/model.ts";
import { mentions } from "../../verify/tests/test_paths.ts";
import type { Toolbox } from "./toolbox.ts";

const MAX_FILES = 2;

/**
 * Reads, in the model's name, the files that the task names last. A weak model edits
 * without looking, and this also shows it one call done right.
 */
export async function openingReads(
  task: string,
  paths: readonly string[],
  toolbox: Toolbox,
): Promise<Message[]> {
  const lastAt = (path: string): number => task.lastIndexOf(path);
  const named = paths.filter((path) => path.includes(".") && task.includes(path) && mentions(task, path))
    // A chat has attached these already.
    .filter((path) => !task.includes(`@${path}`))
    .sort((a, b) => lastAt(b) - lastAt(a));
  const messages: Message[] = [];
  for (const [index, path] of named.slice(0, MAX_FILES).entries()) {
    const call = { id: `opening_${index}`, name: "read_file", arguments: { path } };
    const { ok, output } = await toolbox.run(call);
    if (!ok) continue;
    messages.unshift(
      { role: "assistant", content: "", toolCalls: [call] },
      { role: "tool", toolName: call.name, toolCallId: call.id, content: output },
    );
  }
  return messages;
}
