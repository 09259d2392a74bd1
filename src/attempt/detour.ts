// Asked to mend one function, a small model often starts with the imports and stubs that it was shown, and retypes them
// all. It is not simply started at the function, because the change may come before the name, as `async` does.
import type { TargetView } from "../context/prompt.ts";
import { definedNames } from "../edit/reply/paths.ts";
import { chat, withCostOf } from "../model/chat.ts";
import type { ChatRequest, Model, Reply } from "../model/model.ts";
import { canBeOpened } from "../model/opening.ts";
import { languageOf } from "../syntax/languages/registry.ts";
import { splitSymbol } from "../syntax/outline.ts";
import { mentions } from "../verify/tests/test_paths.ts";

const ONLY_THE_FENCE = /^```.*\n$/;

/** The definition up to the end of its name, with its decorators. */
function startOf(code: string, name: string): string | undefined {
  const lines = code.split("\n");
  const at = lines.findIndex((line) => definedNames(line).includes(name));
  if (at < 0) return undefined;
  const decorator = lines.findIndex((line, index) => index < at && line.startsWith("@"));
  const head = lines[at]!.slice(0, lines[at]!.indexOf(name) + name.length);
  return [...lines.slice(decorator < 0 ? at : decorator, at), head].join("\n");
}

/** Asks again, with the reply started at the target, if the first line of code that the model writes is another's. */
export async function chatWithoutDetour(
  model: Model,
  request: ChatRequest,
  { path, names, editable }: TargetView,
  signal: AbortSignal,
): Promise<Reply> {
  const { opening = "", isComplete } = request;
  const name = splitSymbol(names[0] ?? "").at(-1) ?? "";
  const start = names.length === 1 && ONLY_THE_FENCE.test(opening) && startOf(editable, name);
  if (!start || !await canBeOpened(model, signal)) return await chat(model, request, signal);
  const passedOver = [languageOf(path).comment, "/*", "*", "@", "#["];
  let strays = false;
  const first = await chat(model, {
    ...request,
    isComplete: (content) => {
      const line = content.slice(opening.length).split("\n").slice(0, -1).map((each) => each.trim())
        .find((each) => each && !passedOver.some((mark) => each.startsWith(mark)));
      strays = !!line && !mentions(line, name) && !line.startsWith("```");
      return strays || !!isComplete?.(content);
    },
  }, signal);
  if (!strays) return first;
  return withCostOf(first, await chat(model, { ...request, opening: opening + start }, signal));
}
