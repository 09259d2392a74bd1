import { Option } from "@commander-js/extra-typings";
import { MODES } from "../../core/config/agent_settings.ts";
import { invalid } from "../../core/errors.ts";
import { EXIT_CODES } from "../../core/status.ts";
import { printable } from "../../core/text.ts";
import type { DefineCommand } from "../context.ts";
import { repeated, rootOption } from "../flags.ts";
import { table, write } from "../output.ts";
import { readText } from "../read_text.ts";

async function promptOf(flag: string, signal: AbortSignal): Promise<string> {
  const text = flag === "-" ? await readText(flag, signal) : flag;
  if (text.trim() === "") {
    throw invalid("The message is empty", "Give one after -p, or on stdin with `-p -`.");
  }
  return text;
}

const define: DefineCommand = (command, context) => {
  command
    .argument("[message...]", "the first message")
    .option("-p, --print <text>", "answer this message or /command, and exit; - reads stdin")
    .addOption(new Option("-c, --continue", "reopen the latest chat").conflicts("resume"))
    .option("-r, --resume [id]", "reopen a chat, by its id or a unique prefix, or from a list")
    .addOption(new Option("--mode <mode>", "ask and plan only read (default: build)").choices(MODES))
    .option("--model <tag>", "pin a model")
    .option("--server <url>", "an Ollama or OpenAI-compatible server")
    .option("--agent <name>", "use a profile")
    .option("--test <command>", "verify each turn's edits with this; may be repeated", repeated)
    .option("--yolo", "approve every write, command, memory change and MCP call")
    .option("--no-sandbox", "run commands unconfined, each after approval")
    .addOption(rootOption())
    .action(
      async (words, { print, resume, mode, model, agent: profile, test, yolo, sandbox, root, ...flags }) => {
        if (print !== undefined && words.length > 0) {
          throw invalid(
            "-p takes one message, and there are more words",
            "Put quotes around the whole message.",
          );
        }
        if (print !== undefined && resume === true) {
          throw invalid("With -p, --resume needs an id", "`lex chat -p /sessions` lists the chats.");
        }
        if (
          print === undefined &&
          !(Deno.stdin.isTerminal() && Deno.stdout.isTerminal() && context.env.TERM !== "dumb")
        ) {
          throw invalid(
            "lex chat needs a terminal that it can draw on",
            'Use `lex chat -p "TEXT"` for one answer.',
          );
        }
        const job = await context.job(root, { server: flags.server, sandbox: sandbox ? undefined : "off" });
        const options = {
          resume: resume === true ? undefined : resume ?? flags.continue,
          mode,
          model,
          profile,
          test,
          yolo,
        };
        if (print === undefined) {
          const { runScreen } = await import("../../chat/screen/screen.ts");
          return context.finish({
            json: null,
            text: await runScreen(job, options, { message: words.join(" "), pickChat: resume === true }),
            exitCode: job.signal.aborted ? EXIT_CODES.cancelled : 0,
          });
        }
        const { answerOnce } = await import("../../chat/answer_once.ts");
        await answerOnce(job, await promptOf(print, job.signal), options, {
          print: (text) => context.finish({ json: null, text }),
          remark: (text) => write(Deno.stderr, `${printable(text)}\n`),
          table,
        });
      },
    );
};

export default define;
