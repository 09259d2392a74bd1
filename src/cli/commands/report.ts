import { Option } from "@commander-js/extra-typings";
import { readAsset } from "../../core/runtime.ts";
import { compare } from "../../run/cost/compare.ts";
import { estimate } from "../../run/cost/estimate.ts";
import { buildReport } from "../../run/cost/report.ts";
import type { DefineCommand } from "../context.ts";
import { atMostOne, rootOption } from "../flags.ts";
import { readText } from "../read_text.ts";
import { comparisonText, estimateText, reportText } from "../report_text.ts";

const define: DefineCommand = (command, context) => {
  command
    .option("--all", "every repository in which lex has run")
    .option("--compare <file>", "compare your own measurements, with and without lex")
    .option("--estimate <file>", "work out a scenario")
    .addOption(
      new Option("--template <form>", "print a blank file for --compare or --estimate").choices(
        ["compare", "estimate"] as const,
      ),
    )
    .addOption(rootOption())
    .action(async (flags) => {
      if (flags.template) {
        const template = await readAsset(`worksheets/${flags.template}.yaml`);
        return context.finish({ json: { template }, text: template });
      }
      const job = await context.job(flags.root);
      const { settings } = job.config;
      const { compare: measurements, estimate: scenario } = flags;
      if (measurements !== undefined) {
        const json = compare(await readText(measurements, job.signal), measurements, settings);
        return context.finish({ json, text: comparisonText(json) });
      }
      if (scenario !== undefined) {
        const json = estimate(await readText(scenario, job.signal), scenario, settings);
        return context.finish({ json, text: estimateText(json) });
      }
      const json = await buildReport(job, { all: flags.all });
      context.finish({ json, text: reportText(json) });
    });
  atMostOne(command, ["all", "compare", "estimate", "template"]);
};

export default define;
