import type { Task } from "../core/confined.ts";
import { chat, throwOnFault } from "../model/chat.ts";
import type { ChatRequest, Model } from "../model/model.ts";
import type { LoopHost, LoopInput, LoopOutcome } from "./loop/host.ts";
import { Loop } from "./loop/loop.ts";

export type LoopTask = Task<LoopInput, LoopOutcome, LoopHost>;
/** One reply, with no tools. */
export type ReplyTask = Task<{ model: Model; request: ChatRequest }, string>;

type Either = Parameters<LoopTask> | Parameters<ReplyTask>;

export default async function loop(...[input, host, signal]: Either): Promise<LoopOutcome | string> {
  if ("request" in input) return throwOnFault(await chat(input.model, input.request, signal)).content;
  return await Loop.run(input, host as Parameters<LoopTask>[1], signal);
}
