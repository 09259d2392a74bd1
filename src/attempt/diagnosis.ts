import { chat, withCostOf } from "../model/chat.ts";
import type { ChatRequest, Model, Reply } from "../model/model.ts";
import { canBeOpened } from "../model/opening.ts";

const START = "The test fails because";
/** A small model's thinking runs to thousands of tokens, but it names a fault in its first two sentences or not at all. */
const MAX_DIAGNOSIS_TOKENS = 60;
const END = /\n|```/;

/** Has the model say what is wrong before it writes the code. Without that, a small one tends to copy the fault. */
export async function chatAfterDiagnosis(
  model: Model,
  request: ChatRequest,
  signal: AbortSignal,
): Promise<Reply> {
  if (!await canBeOpened(model, signal)) return await chat(model, request, signal);
  const isComplete = (content: string): boolean => END.test(content);
  const said = await chat(
    model,
    { ...request, opening: START, maxOutputTokens: MAX_DIAGNOSIS_TOKENS, isComplete },
    signal,
  );
  const opening = `${said.content.split(END)[0]!.trim()}\n\n${request.opening ?? ""}`;
  return withCostOf(said, await chat(model, { ...request, opening }, signal));
}
