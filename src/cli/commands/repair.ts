import { repairRun } from "../../tasks/exec/repair.ts";
import { presentRun } from "../../run/receipt/present.ts";
import { withRun } from "../../run/record/store.ts";
import type { DefineCommand } from "../context.ts";
import { rootOption, RUN_ARGUMENT } from "../flags.ts";
import { readText } from "../read_text.ts";

const define: DefineCommand = (command, context) =>
  command
    .argument("<run>", RUN_ARGUMENT)
    .requiredOption(
      "--feedback <text>",
      "what should be different; @FILE reads it from a file, and @- from stdin",
    )
    .option("--read <paths...>", "more context, added to the packet's")
    .option("--file, --files <paths...>", "more that may change, added to the packet's")
    .option("--apply", "write the change to your files if it passes")
    .option("--model <tag>", "the executor")
    .option("--server <url>", "an Ollama or OpenAI-compatible server")
    .option("--no-sandbox", "run the tests, and so the model's code, unconfined")
    .addOption(rootOption())
    .action(async (ref, { feedback: given, read, files, apply, model, server, sandbox, root }) => {
      // Feedback can also start with a decorator's name, but then it goes on after a space.
      const isFile = /^@\S+$/.test(given) ||
        (given.startsWith("@") && await Deno.stat(given.slice(1)).catch(() => null));
      const feedback = isFile ? await readText(given.slice(1), context.signal) : given;
      const job = await context.job(root, { model, server, sandbox: sandbox ? undefined : "off" });
      await withRun(job, ref, async (run) => {
        await repairRun(job, run, feedback, { read, files, apply, json: context.json });
        context.finish(await presentRun(run));
      });
    });

export default define;
