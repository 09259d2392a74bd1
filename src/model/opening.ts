import type { Alternative, ChatRequest, Message, Model, Reply } from "./model.ts";
import { apiOf } from "./servers/registry.ts";

const QUESTION: Message = { role: "user", content: "Go on." };
const START = "```text";

const prefaces = new Map<string, string | undefined>();

/**
 * What must stand before the start of a reply so that the model reads what it would have written itself, such as an
 * empty block of thinking. Undefined unless the server shows that it leaves such a start open.
 */
async function findPreface(model: Model, signal?: AbortSignal): Promise<string | undefined> {
  const render = (messages: Message[]): Promise<string | undefined> | undefined =>
    apiOf(model.endpoint).render?.(model, messages, signal).catch(() => void signal?.throwIfAborted());
  const started = await render([QUESTION, { role: "assistant", content: START }]);
  if (!started?.endsWith(START)) return undefined;
  const [before, unstarted] = [started.slice(0, -START.length), await render([QUESTION])];
  return unstarted?.startsWith(before) ? unstarted.slice(before.length) : "";
}

async function prefaceFor(model: Model, signal?: AbortSignal): Promise<string | undefined> {
  if (model.think) return undefined;
  const key = `${model.endpoint.url} ${model.name}`;
  if (!prefaces.has(key)) prefaces.set(key, await findPreface(model, signal));
  return prefaces.get(key);
}

/** Whether the server goes on from a reply that is started for the model. */
export const canBeOpened = async (model: Model, signal?: AbortSignal): Promise<boolean> =>
  await prefaceFor(model, signal) !== undefined;

/** The alternatives of a text, once `by` characters have been put before it. */
export const movedOn = (alternatives: readonly Alternative[] | undefined, by: number): Alternative[] =>
  alternatives?.map((each) => ({ ...each, at: each.at + by })) ?? [];

/** Asks with the reply started as `request.opening`, where that works. The reply's content then begins with it. */
export async function withOpening(
  model: Model,
  request: ChatRequest,
  ask: (request: ChatRequest) => Promise<Reply>,
  signal?: AbortSignal,
): Promise<Reply> {
  const { opening, messages, isComplete } = request;
  if (!opening) return await ask(request);
  const preface = await prefaceFor(model, signal);
  if (preface === undefined) return await ask({ ...request, weighs: false });
  // Some servers send the start back before they go on with it.
  const whole = (content: string): string =>
    content.includes(opening.trim()) && /^\s*(```\w|<)/.test(content) ? content : opening + content;
  const reply = await ask({
    ...request,
    messages: [...messages, { role: "assistant", content: preface + opening }],
    isComplete: isComplete && ((content) => isComplete(whole(content))),
  });
  const content = whole(reply.content);
  const alternatives = movedOn(reply.alternatives, content.length - reply.content.length);
  return { ...reply, content, wasOpened: true, ...alternatives.length > 0 && { alternatives } };
}
