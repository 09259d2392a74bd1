import { invalid } from "../../core/errors.ts";
import { readGrammar } from "../../core/runtime.ts";
import { plural } from "../../core/text.ts";
import { formatDuration } from "../../core/units.ts";
import { Syntax } from "../../syntax/parsers.ts";
import { decodeSource } from "../../text/encoding.ts";
import { secondsEach } from "../sites/preview.ts";
import type { OrderedTask } from "../task.ts";
import { CoverRun } from "./cover_run.ts";
import { faultsOf, planCover } from "./plan.ts";

/** For one function: an opening round and two that aim at survivors, which share the start of its prompt. */
const TYPICAL_TOKENS = { prompt: 600, output: 700 };

const cover: OrderedTask = {
  async run(job, run, options) {
    if (options.verify === false) {
      throw invalid("lex cover chooses its tests by running them", "Leave out --no-verify.");
    }
    const syntax = new Syntax(readGrammar);
    const plan = await planCover(job, run.record.packet, syntax);
    for (const message of plan.warnings) run.warn(message);
    await using covering = new CoverRun(job, run, plan, syntax, options);
    await covering.work();
  },

  async preview(job, packet) {
    const syntax = new Syntax(readGrammar);
    const { subjects, desks, files, checks, warnings } = await planCover(job, packet, syntax);
    const listed = [];
    for (const subject of subjects) {
      const { path, symbol, cases } = subject;
      const mutants = await faultsOf(syntax, decodeSource((await files.read(path))!, path), subject);
      listed.push({
        path,
        symbol,
        into: desks.find(({ source }) => source === path)!.into,
        mutants: mutants.length,
        cases,
      });
    }
    const each = listed.length > 0 ? await secondsEach(job, packet, TYPICAL_TOKENS) : 0;
    const seconds = each === null ? null : Math.ceil(each * listed.length);
    const lines = listed.length === 0 ? ["No function changed since HEAD."] : [
      `${plural(listed.length, "function")}, tested with: ${checks.test.join("; ")}`,
      ...listed.map(({ path, symbol, into, mutants }) =>
        `  ${path}#${symbol}: ${plural(mutants, "mutant")}, into ${into}`
      ),
      seconds === null
        ? "`lex bench` measures how long the model takes."
        : `Expect about ${
          formatDuration(seconds)
        } of the model's time, plus a run of the tests for each mutant.`,
    ];
    return {
      json: { subjects: listed, test: checks.test, expectedSeconds: seconds, warnings },
      text: [...lines, ...warnings.map((warning) => `Warning: ${warning}`)].join("\n"),
    };
  },
};

export default cover;
