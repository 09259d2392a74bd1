import { join } from "node:path";
import { Command, Option } from "@commander-js/extra-typings";
import { wholeNumber } from "../src/cli/flags.ts";
import { interruption } from "../src/cli/interruption.ts";
import { write } from "../src/cli/output.ts";
import { exemptLoopbackFromProxy } from "../src/core/config/address.ts";
import { MAX_ATTEMPTS } from "../src/core/config/limits.ts";
import { explain, LexError } from "../src/core/errors.ts";
import { EXIT_CODES } from "../src/core/status.ts";
import { addCoverCommands } from "./cover/command.ts";
import { addFixCommands } from "./fix/command.ts";
import { checkTasks } from "./parts/check.ts";
import { LARGE, measureOverhead, SMALL } from "./parts/overhead.ts";
import { BATCH_SIZE, countPlanner } from "./parts/planner.ts";
import { measurePrompts } from "./parts/prompts.ts";
import { countTokens } from "./parts/tokens.ts";
import { modelAt, runTrials } from "./parts/trials.ts";
import { addRepliesCommand } from "./replies/command.ts";
import { Results } from "./results.ts";
import { chooseTasks, SETS } from "./sets/choose.ts";
import { addSweepCommands } from "./sweeps/command.ts";
import { tablesOf, withTables } from "./tables.ts";
import { openTokenizer } from "./tokenizer.ts";
import { PROJECT_ROOT, say } from "./tools.ts";
import { COMPARED_WAYS, WAY_NAMES } from "./ways/ways.ts";

const RESULTS = join(PROJECT_ROOT, "bench", "results");
const PAGES = ["benchmarks.md", "cover.md", "fix.md", "replies.md"].map((name) =>
  join(PROJECT_ROOT, "docs", name)
);

const set = new Option("--set <names...>", "the tasks").choices(SETS).default(["real"] as const);
const tasks = new Option("--tasks <tasks...>", "ids, function names, or places in the set such as 1-20");
const humaneval = new Option("--humaneval <file>", "the path of HumanEval.jsonl.gz");
const ways = new Option("--ways <names...>", "the ways to run").choices(WAY_NAMES).default(COMPARED_WAYS);
const again = new Option("--again", "measure again what has a result already");
const results = new Option("--results <folder>", "where results are kept").default(RESULTS, "bench/results");
const tokenizer = new Option("--tokenizer <file>", "a model's tokenizer.json (default: lex's estimate)");
const tokenizerOf = new Option("--tokenizer-of <model>", "its name in the tables (default: its folder's)");

exemptLoopbackFromProxy();
const signal = interruption();
const program = new Command("deno task bench").description("The benchmark: see docs/benchmarks.md");

program.command("run").description("Pass rate and time on a real model")
  .requiredOption("--model <tag>", "the model")
  .option("--server <url>", "a server on this machine", "http://127.0.0.1:11434")
  .addOption(set).addOption(tasks).addOption(humaneval).addOption(ways)
  .option("--attempts <n>", "for each task", wholeNumber(1, MAX_ATTEMPTS), 3)
  .option(
    "--cap <seconds>",
    "for each task; one that takes longer is reported as capped",
    wholeNumber(1, 86400),
    900,
  )
  .option("--jobs <n>", "trials at once, for pass rates alone", wholeNumber(1, 64), 1)
  .option("--minutes <n>", "start no task after this long", wholeNumber(1, 100_000), Infinity)
  .option("--show", "print what the model read and wrote")
  .addOption(tokenizer).addOption(again).addOption(results)
  .action(async (flags) => {
    const sitting = {
      ...flags,
      capSeconds: flags.cap,
      model: await modelAt(flags.server, flags.model),
      tokenizer: await openTokenizer(flags.tokenizer),
    };
    await runTrials(await chooseTasks(flags), sitting, new Results(flags.results), signal);
  });

program.command("prompts").description("Whether lex's prompt holds what the library's own answer uses")
  .addOption(set).addOption(tasks).addOption(tokenizer).addOption(tokenizerOf)
  .addOption(
    new Option("--ways <names...>", "the ways to run").choices(["lex", "baseline"] as const).default([
      "lex" as const,
    ]),
  )
  .option("--show", "print each prompt").addOption(again).addOption(results)
  .action(async (flags) => {
    const options = { ...flags, tokenizer: await openTokenizer(flags.tokenizer, flags.tokenizerOf) };
    await measurePrompts(await chooseTasks(flags), options, new Results(flags.results), signal);
  });

program.command("tokens").description("Tokens that each way needs for the right answer, on the real files")
  .addOption(tasks).addOption(ways).addOption(tokenizer).addOption(tokenizerOf)
  .option("--show", "print each prompt and reply").addOption(again).addOption(results)
  .action(async (flags) => {
    const options = { ...flags, tokenizer: await openTokenizer(flags.tokenizer, flags.tokenizerOf) };
    await countTokens(
      await chooseTasks({ ...flags, set: ["real"] }),
      options,
      new Results(flags.results),
      signal,
    );
  });

program.command("planner").description("The planner's tokens and turns, with lex and without")
  .addOption(tasks).addOption(humaneval).addOption(tokenizer).addOption(tokenizerOf)
  .addOption(again).addOption(results)
  .action(async (flags) => {
    const work = {
      batch: await chooseTasks({ ...flags, set: ["humaneval"], tasks: [`1-${BATCH_SIZE}`] }),
      tasks: await chooseTasks({ ...flags, set: ["real"] }),
    };
    const options = { ...flags, tokenizer: await openTokenizer(flags.tokenizer, flags.tokenizerOf) };
    await countPlanner(work, options, new Results(flags.results), signal);
  });

program.command("overhead").description("lex's own time and memory; LEX_BIN names a binary to measure")
  .option("--runs <n>", "of each command", wholeNumber(1, 1000), 7)
  .option("--no-large", `leave out the repository of ${LARGE} files`).addOption(results)
  .action(async ({ runs, large, results }) => {
    await measureOverhead({ runs, sizes: large ? [SMALL, LARGE] : [SMALL] }, new Results(results), signal);
  });

addFixCommands(program, RESULTS, signal);
addCoverCommands(program, RESULTS, signal);
addSweepCommands(program, RESULTS, signal);
addRepliesCommand(program, RESULTS, signal);

program.command("check").description("Check that each task fails as given, and passes with the original code")
  .addOption(set).addOption(tasks).addOption(humaneval)
  .action(async (flags) => {
    if (!await checkTasks(await chooseTasks(flags), signal)) Deno.exitCode = 1;
  });

program.command("table").description("Print the tables; those of bench/results also go into the docs")
  .addOption(results)
  .action(async ({ results }) => {
    const tables = await tablesOf(new Results(results));
    write(Deno.stdout, Object.entries(tables).map(([part, table]) => `## ${part}\n\n${table}\n`).join("\n"));
    if (results !== RESULTS) return;
    for (const page of PAGES) {
      await Deno.writeTextFile(page, withTables(await Deno.readTextFile(page), tables));
    }
  });

try {
  await program.parseAsync(Deno.args, { from: "user" });
} catch (error) {
  if (!signal.aborted && !(error instanceof LexError)) throw error;
  say(signal.aborted ? "Stopped. The same command goes on from here." : explain(error as LexError));
  Deno.exitCode = signal.aborted ? EXIT_CODES.cancelled : 1;
}
Deno.exit();
