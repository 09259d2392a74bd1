import { fenced } from "../../src/core/text.ts";
import { SCRIPTED_MODEL, ScriptedServer } from "../../test/support/scripted_server.ts";
import type { Results } from "../results.ts";
import type { SetTask } from "../sets/choose.ts";
import { say } from "../tools.ts";
import { WAYS } from "../ways/ways.ts";
import { Workshop } from "../workshop.ts";
import type { CountOptions } from "./tokens.ts";
import { modelAt } from "./trials.ts";

/** Whether the prompt holds a line that defines the name, which a use or an import of it does not. */
export function defines(prompt: string, use: string): boolean {
  const name = use.replace(".", "");
  const forms = use.startsWith(".")
    ? [`self\\.${name}\\b[^=\\n(]*=(?!=)`, `Fields: .*\\b${name}\\b`, `^\\t${name} +\\S+$`, `^ +${name}: \\w`]
    : [`\\b(?:def|class|function|const|type|func(?: \\(.*?\\))?) ${name}\\b`, `^${name}(?::.*)? = `];
  return new RegExp(forms.join("|"), "m").test(prompt);
}

/** Records how long each first prompt is, and which of the definitions that the library's answer uses it lacks. */
export async function measurePrompts(
  tasks: SetTask[],
  { ways, tokenizer, again, show }: CountOptions,
  results: Results,
  signal: AbortSignal,
): Promise<void> {
  await using workshop = new Workshop();
  await using server = new ScriptedServer();
  server.otherwise = fenced("Only the prompt is measured.", "text path=EXECUTOR_CANNOT.md");
  const model = await modelAt(server.url, SCRIPTED_MODEL);
  for (const task of tasks) {
    for (const way of ways) {
      const key = { set: task.set, task: task.id, way, tokenizer: tokenizer.name };
      if (!again && await results.has("prompts", key)) continue;
      const asked = server.chats.length;
      await WAYS[way].solve({ task, project: await workshop.open(task), model, attempts: 1, signal });
      const prompt = server.chats[asked]!.messages.map(({ content }) => content).join("\n");
      const [tokens] = await tokenizer.count([prompt]);
      const { uses = [] } = task;
      const missing = uses.filter((use) => !defines(prompt, use));
      await results.put("prompts", key, { tokens: tokens!, uses: uses.length, missing });
      if (show) say(prompt);
      say(`${task.id}, ${way}: ${tokens} tokens, lacks ${missing.join(", ") || "nothing"}`);
    }
  }
}
