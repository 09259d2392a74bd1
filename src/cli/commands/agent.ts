import { Option } from "@commander-js/extra-typings";
import { runAgent } from "../../agent/run_agent.ts";
import type { Approve } from "../../agent/tools/approval.ts";
import { MODES } from "../../core/config/agent_settings.ts";
import { MAX_SECONDS, MAX_STEPS } from "../../core/config/limits.ts";
import { toLexError } from "../../core/errors.ts";
import { EXIT_CODES } from "../../core/status.ts";
import { printableJson } from "../../core/text.ts";
import { presentRun } from "../../run/receipt/present.ts";
import { receiptOf } from "../../run/receipt/receipt.ts";
import type { DefineCommand } from "../context.ts";
import { finishTurn } from "../finish_turn.ts";
import { repeated, rootOption, wholeNumber } from "../flags.ts";
import { write } from "../output.ts";
import { readText } from "../read_text.ts";

const printLine = (value: unknown): void => write(Deno.stdout, `${printableJson(value)}\n`);

/** Ctrl-C at the question reaches the prompt and not the process, so it is passed on through `cancel`. */
const askOnTerminal =
  (cancel: AbortController): Approve => async ({ tool, kind, arguments: args }, signal) => {
    const { terminalAsker } = await import("../prompts.ts");
    const where = kind === "mcp" ? "on its MCP server" : "outside a sandbox";
    try {
      return await terminalAsker(signal).agreeToRoot(
        `Run ${tool} ${where}?\n${JSON.stringify(args, null, 2)}`,
      );
    } catch {
      if (!signal.aborted) cancel.abort();
      return false;
    }
  };

const define: DefineCommand = (command, context) =>
  command
    .argument("<task...>", "what to do or to find out; `-` is stdin")
    .addOption(new Option("--mode <mode>", "ask and plan only read").choices(MODES).default("build" as const))
    .option("--file <paths...>", "the only files that may change")
    .option("--test <command>", "must pass before the task is finished; may be repeated", repeated)
    .option("--apply", "write a verified or drafted change to your files")
    .option("--model <tag>", "pin the model, in place of routing")
    .option("--server <url>", "an Ollama or OpenAI-compatible server")
    .option("--agent <name>", "a profile from ~/.agents/agents")
    .option("--skill <name>", "load a skill; may be repeated", repeated)
    .option("--max-steps <n>", "how many replies the model gets (default: 30)", wholeNumber(1, MAX_STEPS))
    .option("--max-seconds <n>", "how long the task may take (default: 1800)", wholeNumber(1, MAX_SECONDS))
    .option("--yolo", "approve MCP calls and unsandboxed commands without asking")
    .option("--no-sandbox", "run commands and tests unconfined; each command then needs approval")
    .addOption(new Option("--events", "print one JSON event a line, and the receipt last").conflicts("json"))
    .addOption(rootOption())
    .action(async (words, flags) => {
      const { mode, file: files, test, apply, model, server, agent: profile, skill: skills, events } = flags;
      const cancel = new AbortController();
      const person = context.interactive && !events ? askOnTerminal(cancel) : undefined;
      const approve = flags.yolo ? () => Promise.resolve(true) : person;
      try {
        const task = words.join(" ") === "-" ? await readText("-", context.signal) : words.join(" ");
        const job = await context.job(flags.root, {
          server,
          max_steps: flags.maxSteps,
          max_seconds: flags.maxSeconds,
          sandbox: flags.sandbox ? undefined : "off",
        });
        const run = await runAgent(
          {
            ...job,
            signal: AbortSignal.any([job.signal, cancel.signal]),
            emit: events ? printLine : job.emit,
          },
          { task, mode, files, test, apply, model, profile, skills, approve },
        );
        const receipt = await presentRun(run);
        if (events) receipt.text = printableJson({ type: "receipt", ...receiptOf(run.record) });
        await finishTurn(context, run, receipt, [task, ...files ?? [], ...test ?? []].join(" "));
      } catch (error) {
        if (!events) throw error;
        const { status, message, fix } = toLexError(error);
        printLine({ type: "error", status, message, fix });
        context.finish({ json: null, text: "", exitCode: EXIT_CODES[status] });
      }
    });

export default define;
