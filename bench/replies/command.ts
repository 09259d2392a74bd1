import { type Command, Option } from "@commander-js/extra-typings";
import { wholeNumber } from "../../src/cli/flags.ts";
import { Results } from "../results.ts";
import { CORPORA } from "./packages.ts";
import { sendReplies } from "./run.ts";

export function addRepliesCommand(program: Command, folder: string, signal: AbortSignal): void {
  const names = Object.keys(CORPORA);
  program.command("replies").description("Right answers in many forms, applied to real files; needs no model")
    .addOption(
      new Option("--set <name>", "the packages; only `scored` is saved").choices(
        ["scored", "tuning"] as const,
      )
        .default("scored" as const),
    )
    .addOption(new Option("--languages <names...>", "those to run").choices(names).default(names))
    .option("--count <n>", "definitions of each language", wholeNumber(1, 100_000), 120)
    .addOption(new Option("--results <folder>", "where results are kept").default(folder, "bench/results"))
    .action((flags) => sendReplies(flags, new Results(flags.results), signal));
}
