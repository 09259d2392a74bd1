import type { Job } from "../../core/job.ts";
import { chat, loadModel, throwOnFault } from "../../model/chat.ts";
import type { Model } from "../../model/model.ts";
import { takeTurn } from "../../model/turn.ts";

const SAMPLE_TOKENS = 48;
const READING_LINES = 24;
const PROMPT = "Write a Python function that merges two sorted lists, with a docstring.";

const rounded = (rate: number): number | undefined =>
  rate > 0 && Number.isFinite(rate) ? Math.max(0.1, Math.round(rate * 10) / 10) : undefined;

/** Loads the model as a run would, and times how fast it writes. Undefined when it wrote too little to tell. */
export async function measureSpeed(job: Job, model: Model): Promise<number | undefined> {
  job.emit({ type: "setup_step", message: `Loading ${model.name} and measuring its speed` });
  using _turn = await takeTurn(job, model.endpoint);
  await loadModel(model, job.signal);
  const request = { messages: [{ role: "user" as const, content: PROMPT }], maxOutputTokens: SAMPLE_TOKENS };
  const { tokens, seconds, readSeconds } = throwOnFault(await chat(model, request, job.signal));
  // The clock starts at the first token.
  return rounded((tokens.output - 1) / (seconds - readSeconds));
}

/** Times how fast a loaded model reads a prompt. */
export async function measureReading(job: Job, model: Model): Promise<number | undefined> {
  using _turn = await takeTurn(job, model.endpoint);
  // The server has nothing in its cache for a prompt that starts at random.
  const content = `${crypto.randomUUID()}\n${`${PROMPT}\n`.repeat(READING_LINES)}`;
  const request = { messages: [{ role: "user" as const, content }], maxOutputTokens: 1 };
  const { tokens, readSeconds } = throwOnFault(await chat(model, request, job.signal));
  return rounded(tokens.prompt / readSeconds);
}
