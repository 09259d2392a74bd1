import { explain, toLexError } from "../core/errors.ts";
import type { Job } from "../core/job.ts";
import { chooseModel } from "../model/choice/choose.ts";

export interface Readiness {
  state: "READY" | "NOT RUNNING" | "MISSING MODEL" | "BROKEN CONFIG";
  /** One line that starts with the state, and holds the fix. */
  line: string;
  model?: string;
  url?: string;
}

/** What an error on the way to a model means. An interruption is thrown on. */
export function notReady(thrown: unknown): Readiness {
  const error = toLexError(thrown);
  if (error.status === "cancelled") throw thrown;
  const state = error.code === "model_missing"
    ? "MISSING MODEL"
    : error.status === "server_error"
    ? "NOT RUNNING"
    : "BROKEN CONFIG";
  return { state, line: `${state}: ${explain(error).replace(/\s+/g, " ")}` };
}

/** Whether a run could start now. Like a run, it starts the Ollama that lex manages if that is down. */
export async function readiness(job: Job): Promise<Readiness> {
  try {
    const { model: { name, endpoint: { url } }, warnings } = await chooseModel(job);
    const routed = Object.entries(job.config.settings.routes).filter(([, tags]) => tags.length > 0)
      .map(([mode, tags]) => `In ${mode} mode, the agent and the chat try ${tags.join(", ")} first.`);
    const notes = [...warnings, ...routed].join(" ");
    return { state: "READY", line: `READY: ${name} at ${url}${notes && `. ${notes}`}`, model: name, url };
  } catch (error) {
    return notReady(error);
  }
}
