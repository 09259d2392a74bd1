import { LiveOutput } from "../../agent/shell/live_output.ts";
import { invalid } from "../../core/errors.ts";
import { shellArgv, startProcess } from "../../core/process.ts";
import { fenced, stripAnsi, withinTokens } from "../../core/text.ts";
import type { ChatSession } from "../session/session.ts";

/** The name on the card of a command that the user ran. */
export const OWN_COMMAND = "!";
const OUTPUT_SHARE = 0.1;

/**
 * Whether a line is `!command`, and not a pasted `![image]` or `!= 0`. Without a screen it never is,
 * since `-p -` takes its message from other programs.
 */
export const isShellLine = ({ front }: ChatSession, line: string): boolean =>
  front.ask !== undefined && /^!(?![[=!])/.test(line);

/** Runs the user's own command on the working tree, with their rights, and shows the model what it printed. */
export async function runShellLine(session: ChatSession, line: string, signal: AbortSignal): Promise<void> {
  const { job: { root: cwd, env, config }, front } = session;
  const command = line.slice(1).trim();
  if (command === "") throw invalid("There is no command after the !", "Give one, as in !git status.");
  const seconds = config.settings.command_timeout_seconds;
  const call = { id: crypto.randomUUID(), tool: OWN_COMMAND };
  front.show({ type: "tool_started", ...call, summary: command, arguments: { command } });
  const process = startProcess(shellArgv(command), { cwd, env, signal, timeoutMs: seconds * 1000 });
  using live = new LiveOutput(call.id, (event) => front.show(event));
  live.follow(process.outputSoFar);
  const { code, timedOut, output: printed } = await process.result;
  const stopped = timedOut
    ? `Stopped after ${seconds} seconds, the command_timeout_seconds setting`
    : "Stopped";
  const ending = timedOut || signal.aborted ? stopped : `Exit code ${code}`;
  const output = `${ending}\n${stripAnsi(printed)}`.trimEnd();
  front.show({ type: "tool_finished", ...call, ok: code === 0, output });
  const told = withinTokens(output, Math.floor(session.contextTokens * OUTPUT_SHARE));
  session.tellModel(`I ran this command:\n${fenced(`$ ${command}\n${told}`)}`);
}
