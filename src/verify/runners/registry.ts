import { biome } from "./biome.ts";
import { cargo } from "./cargo.ts";
import { deno } from "./deno.ts";
import { doctest } from "./doctest.ts";
import { eslint } from "./eslint.ts";
import { flake8 } from "./flake8.ts";
import { gcc } from "./gcc.ts";
import { go } from "./go.ts";
import { javac } from "./javac.ts";
import { jest } from "./jest.ts";
import { make } from "./make.ts";
import { mypy } from "./mypy.ts";
import { node } from "./node.ts";
import { npm } from "./npm.ts";
import { others } from "./others.ts";
import { pylint } from "./pylint.ts";
import { pyright } from "./pyright.ts";
import { pytest } from "./pytest.ts";
import { python } from "./python.ts";
import { ruff } from "./ruff.ts";
import type { Runner, Tally } from "./runner.ts";
import { rustc } from "./rustc.ts";
import { shell } from "./shell.ts";
import { shellcheck } from "./shellcheck.ts";
import { tape } from "./tape.ts";
import { tsc } from "./tsc.ts";
import { unittest } from "./unittest.ts";
import { vitest } from "./vitest.ts";

/** Failures are shown in this order, and a finding belongs to the first tool that can read it. */
export const RUNNERS: readonly Runner[] = [
  pytest,
  unittest,
  doctest,
  node,
  tape,
  vitest,
  jest,
  deno,
  go,
  cargo,
  tsc,
  ruff,
  flake8,
  pylint,
  mypy,
  pyright,
  eslint,
  biome,
  rustc,
  gcc,
  javac,
  shellcheck,
  shell,
  python,
  npm,
  make,
  others,
];

type PatternKey = {
  [Key in keyof Runner]-?: Runner[Key] extends RegExp | undefined ? Key : never;
}[keyof Runner];

/** Whether any tool's pattern under `key` matches the text. */
export const anyRunner = (key: PatternKey, text: string): boolean =>
  RUNNERS.some((runner) => runner[key]?.test(text));

export const testSummaries = (text: string): Tally[] => RUNNERS.flatMap(({ tally }) => tally?.(text) ?? []);

/** The command as it is run. */
export const prepared = (command: string): string =>
  RUNNERS.reduce((text, runner) => runner.prepare?.(text) ?? text, command);

/** The command as it is run where old failures are accepted, so that they hide no other test. */
export const pastFailures = (command: string): string =>
  RUNNERS.reduce((text, runner) => runner.pastFailures?.(text) ?? text, command);
