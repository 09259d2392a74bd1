import { type Command, Option } from "@commander-js/extra-typings";
import { wholeNumber } from "../../src/cli/flags.ts";
import { MAX_ATTEMPTS } from "../../src/core/config/limits.ts";
import { invalid } from "../../src/core/errors.ts";
import { modelAt } from "../parts/trials.ts";
import { Results } from "../results.ts";
import { type Bug, bugId, plantBugs, readBugs } from "./bugs.ts";
import { measureGrowth } from "./growth.ts";
import { LIBRARIES } from "./libraries.ts";
import { mendBugs, rankBugs } from "./measure_bugs.ts";
import { type FixSitting, mendFindings } from "./measure_findings.ts";
import { PEER_WAYS, type PeerWay, racePeers } from "./peers.ts";
import { WORKS } from "./works.ts";

/** Two from each of the six libraries make twelve. */
const MENDED_PER_LIBRARY = 2;

const bugsOf = async (set: string): Promise<Bug[]> =>
  (await readBugs()).filter(({ library }) => LIBRARIES[library]!.set === set);

const inTurn = <T>(groups: Map<string, T[]>, rounds: number): T[] =>
  Array.from({ length: rounds }, (_, index) => [...groups.values()].flatMap((group) => group[index] ?? []))
    .flat();

/** The first bugs of each library, with the languages in turn, so that a sitting that is cut short has them all. */
async function bugsToMend(): Promise<Bug[]> {
  const chosen = inTurn(Map.groupBy(await bugsOf("scored"), ({ library }) => library), MENDED_PER_LIBRARY);
  const languageOf = ({ library }: Bug): string => LIBRARIES[library]!.language;
  const sorted = chosen.toSorted((a, b) => languageOf(a).localeCompare(languageOf(b)));
  return inTurn(Map.groupBy(sorted, languageOf), chosen.length);
}

const sittingOf = async <F extends { server: string; model: string; attempts: number; cap: number }>(
  flags: F,
): Promise<Omit<F, "model"> & FixSitting> => (
  { ...flags, capSeconds: flags.cap, model: await modelAt(flags.server, flags.model) }
);

export function addFixCommands(program: Command, folder: string, signal: AbortSignal): void {
  const fix = program.command("fix").description("`lex fix` on real libraries: see docs/fix.md");
  const again = new Option("--again", "measure again what has a result already");
  const results = new Option("--results <folder>", "where results are kept").default(folder, "bench/results");
  const onModel = (name: string) =>
    fix.command(name).requiredOption("--model <tag>", "the model")
      .option("--server <url>", "a server on this machine", "http://127.0.0.1:11434")
      .option("--attempts <n>", "for each finding or definition", wholeNumber(1, MAX_ATTEMPTS), 3)
      .option("--cap <seconds>", "for each run; what is done by then counts", wholeNumber(1, 86400), 1800)
      .option("--show", "print each prompt and reply, and the change")
      .addOption(again).addOption(results);

  const works = Object.keys(WORKS);
  onModel("findings").description("Lint findings and type errors")
    .addOption(
      new Option("--works <names...>", "those to run").choices(works)
        .default(works.filter((name) => WORKS[name]!.set !== "tuning")),
    )
    .action(async (flags) =>
      mendFindings(flags.works, await sittingOf(flags), new Results(flags.results), signal)
    );

  const ways = Object.keys(PEER_WAYS) as PeerWay[];
  onModel("peers").description("Findings fixed a minute, against `lex exec` and `aider --lint`")
    .addOption(new Option("--ways <names...>", "the ways to run").choices(ways).default(ways))
    .action(async (flags) =>
      racePeers(flags.ways, await sittingOf(flags), new Results(flags.results), signal)
    );

  fix.command("ranks").description("Where each planted bug's definition is ranked; no model is needed")
    .addOption(new Option("--set <name>", "the bugs").choices(["scored", "tuning"]).default("scored"))
    .addOption(again).addOption(results)
    .action(async ({ set, again = false, results }) =>
      rankBugs(await bugsOf(set), again, new Results(results), signal)
    );

  onModel("mends").description("Twelve planted bugs, with the function named and without")
    .option("--minutes <n>", "start no bug after this long", wholeNumber(1, 100_000), Infinity)
    .option(
      "--quick",
      "give `lex fix` only the bugs that are fixed when named; its count is then a lower bound",
    )
    .option("--bugs <ids...>", "only these of the twelve, such as pflag/sortFlags")
    .action(async (flags) => {
      const bugs = (await bugsToMend()).filter((bug) => flags.bugs?.includes(bugId(bug)) ?? true);
      if (flags.bugs && bugs.length < flags.bugs.length) {
        throw invalid(
          "--bugs names a bug that is not among the twelve",
          "They are the first two of each scored library in bench/fix/bugs.json.",
        );
      }
      await mendBugs(bugs, await sittingOf(flags), new Results(flags.results), signal);
    });

  fix.command("growth").description("Time and memory for up to 2,000 findings, with a scripted model")
    .addOption(results)
    .action(({ results }) => measureGrowth([500, 1000, 2000], new Results(results), signal));

  fix.command("plant").description("Draw the bugs afresh, and write bench/fix/bugs.json")
    .action(() => plantBugs(Object.keys(LIBRARIES), signal));
}
