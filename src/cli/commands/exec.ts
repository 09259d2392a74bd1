import type { DefineCommand } from "../context.ts";
import { repeated } from "../flags.ts";
import { readPackets } from "../read_packets.ts";
import { runWritten, withRunFlags } from "../task_command.ts";

const define: DefineCommand = (command, context) =>
  withRunFlags(
    command
      .argument("[packets...]", "packet files; `-` is stdin")
      .option("--packet <file>", "a packet file, as an argument would name it", repeated)
      .option("--goal <text>", "what to do, in place of a packet")
      .option("--file <paths...>", "with --goal: all that may change")
      .option("--test <command>", "with --goal: a command that must pass; may be repeated", repeated)
      .option("--read <paths...>", "with --goal: more context")
      .option("--remove <targets...>", "with --goal: what may disappear, such as a.py#old")
      .option("--rewrite <paths...>", "with --goal: files that may be replaced whole"),
  ).action(async (paths, flags) =>
    runWritten(context, await readPackets([...flags.packet ?? [], ...paths], flags, context.signal), flags)
  );

export default define;
