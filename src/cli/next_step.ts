import { configuredEndpoint } from "../model/servers/endpoint.ts";
import { managedServer } from "../model/servers/managed_server.ts";
import { notReady, readiness } from "../setup/readiness.ts";
import type { Context } from "./context.ts";

/** Help must not wait on a server that hangs. */
const PATIENCE_MS = 3000;
const DELEGATE = "Next: try `lex fix -- COMMAND` on a linter or a test command that fails.";
const SET_UP = "Next: run `lex setup`. It gets Ollama and a model that suits this machine.";

/** What to do next on this machine. It starts no server. */
export async function suggestSetup(context: Context): Promise<string> {
  const late = AbortSignal.timeout(PATIENCE_MS);
  try {
    const job = await context.job();
    if ((await managedServer(job.config.folders))?.url === configuredEndpoint(job).url) {
      return job.config.settings.model ? DELEGATE : SET_UP;
    }
    const { state, line } = await readiness({ ...job, signal: AbortSignal.any([job.signal, late]) });
    if (state === "READY") return `${line}\n${DELEGATE}`;
    return job.config.settings.model || state === "BROKEN CONFIG" ? line : SET_UP;
  } catch (error) {
    return late.aborted
      ? "The model server is slow to answer. Next: run `lex doctor`."
      : notReady(error).line;
  }
}
