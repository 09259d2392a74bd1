import { type Command, Option } from "@commander-js/extra-typings";
import { wholeNumber } from "../../src/cli/flags.ts";
import { modelAt } from "../parts/trials.ts";
import { Results } from "../results.ts";
import { COVER_WAYS } from "./rows.ts";
import { scoreTests } from "./score.ts";
import { chooseSubjects } from "./subjects.ts";
import { writeTests } from "./write.ts";

export function addCoverCommands(program: Command, folder: string, signal: AbortSignal): void {
  const cover = program.command("cover").description("`lex cover` on real libraries: see docs/cover.md");
  const step = (name: string) =>
    cover.command(name).option("--functions <ids...>", "such as qs:lib/utils.js#merge (default: the 24)")
      .option("--again", "measure again what has a result already")
      .addOption(new Option("--results <folder>", "where results are kept").default(folder, "bench/results"));

  step("write").description("Have a model write tests, with lex and with a bare prompt")
    .requiredOption("--model <tag>", "the model")
    .option("--server <url>", "a server on this machine", "http://127.0.0.1:11434")
    .addOption(
      new Option("--ways <names...>", "the ways to run").choices(COVER_WAYS).default([...COVER_WAYS]),
    )
    .option("--cap <seconds>", "lex's --max-seconds for each function", wholeNumber(1, 86400), 600)
    .option("--minutes <n>", "start nothing after this long", wholeNumber(1, 100_000), Infinity)
    .action(async (flags) => {
      const subjects = chooseSubjects(flags.functions);
      const sitting = { ...flags, capSeconds: flags.cap, model: await modelAt(flags.server, flags.model) };
      await writeTests(subjects, sitting, new Results(flags.results), signal);
    });

  step("score").description("Score the written tests and the libraries' own; no model is needed")
    .action(({ functions, again = false, results }) =>
      scoreTests(chooseSubjects(functions), again, new Results(results), signal)
    );
}
