import { type Command, Option } from "@commander-js/extra-typings";
import { wholeNumber } from "../../src/cli/flags.ts";
import { modelAt } from "../parts/trials.ts";
import { Results } from "../results.ts";
import { MIGRATIONS } from "./migrations.ts";
import { runSweeps } from "./run.ts";
import { measureScale } from "./scale.ts";
import { SWEEP_WAYS, type SweepWay } from "./ways.ts";

export function addSweepCommands(program: Command, folder: string, signal: AbortSignal): void {
  const names = Object.keys(MIGRATIONS);
  const results = new Option("--results <folder>", "where results are kept").default(folder, "bench/results");
  program.command("sweep").description("Five migrations on a real model")
    .requiredOption("--model <tag>", "the model")
    .option("--server <url>", "a server on this machine", "http://127.0.0.1:11434")
    .addOption(new Option("--migrations <names...>", "those to run").choices(names).default(names))
    .addOption(
      new Option("--ways <names...>", "the ways to run").choices(Object.keys(SWEEP_WAYS) as SweepWay[])
        .default<SweepWay[]>(["sweep"]),
    )
    .option(
      "--cap <seconds>",
      "for each way on each migration; what is done by then counts",
      wholeNumber(1, 86400),
      600,
    )
    .option("--again", "measure again what has a result already").addOption(results)
    .action(async (flags) => {
      const model = await modelAt(flags.server, flags.model);
      await runSweeps({ ...flags, model, capSeconds: flags.cap }, new Results(flags.results), signal);
    });

  program.command("scale").description("10,000 sites by `replace`, against ast-grep alone")
    .option("--runs <n>", "of each command", wholeNumber(1, 100), 3).addOption(results)
    .action(({ runs, results }) => measureScale(runs, new Results(results), signal));
}
