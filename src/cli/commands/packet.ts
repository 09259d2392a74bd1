import { invalid } from "../../core/errors.ts";
import { packetText } from "../../packet/template.ts";
import type { DefineCommand } from "../context.ts";
import { repeated, rootOption } from "../flags.ts";
import { planResult } from "../plan_result.ts";
import { readPackets } from "../read_packets.ts";

const PLACEHOLDERS = {
  file: ["src/example.py#function_name"],
  test: [`${Deno.build.os === "windows" ? "python" : "python3"} -m unittest tests/test_example.py`],
  goal: "Say what the code should do, with an example and the edge cases. Name files; do not paste them.",
};

async function create(path: string, text: string): Promise<void> {
  try {
    await Deno.writeTextFile(path, text, { createNew: true });
  } catch (error) {
    if (error instanceof Deno.errors.AlreadyExists) {
      throw invalid(`${path} exists already`, "Choose another name.");
    }
    if (error instanceof Deno.errors.NotFound) {
      throw invalid(`The folder of ${path} does not exist`, "Make it first.");
    }
    throw error;
  }
}

const define: DefineCommand = (command, context) => {
  command.command("new").description("Print a packet to fill in, or save it")
    .argument("[file]", "where to save it; an existing file is never replaced")
    .option("--goal <text>", "what to do")
    .option("--file <paths...>", "all that may change")
    .option("--test <command>", "a command that must pass; may be repeated", repeated)
    .option("--read <paths...>", "more context")
    .action(async (path, flags) => {
      const { file: files, test, goal } = { ...PLACEHOLDERS, ...flags.file && { test: undefined }, ...flags };
      const packet = packetText({ files, test, read: flags.read }, goal);
      if (path) await create(path, packet);
      context.finish({
        json: { path, packet },
        text: path ? `Fill in ${path}, then run: lex exec ${path}` : packet,
      });
    });

  command.command("check").description("Check packets and size their prompts, with no model and no tests")
    .argument("<packets...>", "packet files; `-` is stdin")
    .addOption(rootOption())
    .action(async (paths, flags) => {
      const written = await readPackets(paths, {}, context.signal);
      const { planPackets, previewOrder } = await import("../../tasks/exec/dry_run.ts");
      const job = await context.job(flags.root);
      context.finish(
        await previewOrder(job, written, { checkOnly: true }) ??
          planResult(await planPackets(job, written, { askServer: false }), written, { withPrompt: false }),
      );
    });
};

export default define;
