import assert from "node:assert/strict";
import { comparisonText, estimateText } from "../../../src/cli/report_text.ts";
import { SETTINGS, type Settings } from "../../../src/core/config/settings.ts";
import { readAsset } from "../../../src/core/runtime.ts";
import { compare } from "../../../src/run/cost/compare.ts";
import { estimate } from "../../../src/run/cost/estimate.ts";

const settings = {
  planner_model: SETTINGS.planner_model.default,
  prices: {},
  subscription: false,
} as Settings;
const side = { input: 10_000, output: 2000, cached: 100_000, seconds: 60, passed: true };
const sheet = (hybrid: object) =>
  JSON.stringify({ pairs: [{ task: "parse", planner_only: side, hybrid: { ...side, ...hybrid } }] });

Deno.test("compare() gives the saving, or the loss, and warns when only one side passed", () => {
  const better = compare(sheet({ output: 500 }), "m.json", settings);
  assert.match(comparisonText(better), /\$0.0300 saved \(30%\)/);
  const worse = compare(sheet({ cached: 350_000, passed: false }), "m.json", settings);
  assert.match(comparisonText(worse), /-\$0.0500, a loss \(-50%\)\nWarning: Only one side passed parse/);
});

const bad: [name: string, work: typeof compare | typeof estimate, text: string, message: RegExp][] = [
  [
    "the blank form of compare",
    compare,
    await readAsset("worksheets/compare.yaml"),
    /pairs.1.task is not filled in/,
  ],
  [
    "the blank form of estimate",
    estimate,
    await readAsset("worksheets/estimate.yaml"),
    /change_tokens is not filled in/,
  ],
  ["an empty file", compare, "", /pairs is not filled in/],
  ["no pairs", compare, "pairs: []", /pairs cannot be \[\]/],
  ["one blank", compare, sheet({ cached: null }), /hybrid.cached is not filled in/],
  ["a zero for the output", compare, sheet({ output: 0 }), /hybrid.output cannot be 0/],
  ["a negative count", compare, sheet({ input: -1 }), /input cannot be -1/],
  ["a misspelt key", compare, sheet({ cahced: 1 }), /unknown key "cahced"/],
  [
    "a rate over 1",
    estimate,
    "{change_tokens: 1, packet_tokens: 1, pass_rate: 80}",
    /pass_rate cannot be 80/,
  ],
  [
    "an endless figure",
    estimate,
    "{change_tokens: .inf, packet_tokens: 1, pass_rate: 1}",
    /change_tokens cannot be/,
  ],
];
for (const [name, work, text, message] of bad) {
  Deno.test(`there is no figure from ${name}`, () => {
    assert.throws(() => work(text, "m.yaml", settings), { status: "invalid", message });
  });
}

const scenarios: [figures: object, breakEven: number | null][] = [
  [{ pass_rate: 1 }, 112],
  [{ pass_rate: 0.8 }, 407],
  [{ pass_rate: 0.5 }, 1292],
  [{ pass_rate: 0.8, extra_turns: 1 }, 1657],
  [{ pass_rate: 0.8, extra_turns: 2, audit_input_tokens: 3000, audit_output_tokens: 200 }, 3707],
  // The figure in docs/cost.md and the skill.
  [{ pass_rate: 0.5, audit_input_tokens: 2000, audit_output_tokens: 50 }, 1742],
  [{ pass_rate: 0 }, null],
];
for (const [figures, breakEven] of scenarios) {
  Deno.test(`estimate() breaks even at ${breakEven} tokens with ${JSON.stringify(figures)}`, () => {
    const scenario = { tasks: 10, packet_tokens: 100, change_tokens: breakEven ?? 1, ...figures };
    const result = estimate(JSON.stringify(scenario), "s.json", settings);
    assert.equal(result.breakEvenTokens, breakEven);
    assert.equal(result.planner.net.tokens, breakEven ? 0 : -11_800);
    assert.match(estimateText(result), /nothing was measured/);
  });
}
