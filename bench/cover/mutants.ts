// Mutants from mutmut and Stryker. lex's own would favour the tests that were chosen by them.
import { join } from "node:path";
import { makeVenv, outputOf, provided } from "../tools.ts";
import type { Subject } from "./subjects.ts";

/** A longer function has this many, evenly spaced. */
export const MAX_MUTANTS = 20;

const MUTMUT = `
import json, sys
from mutmut.file_mutation import create_mutations
module, mutations = create_mutations(sys.stdin.read())
json.dump([
    module.deep_replace(each.original_node, each.mutated_node).code
    for each in mutations
    if each.contained_by_top_level_function and each.contained_by_top_level_function.name.value == sys.argv[1]
], open(sys.argv[2], "w"))`;

const STRYKER = `
import { readFileSync, writeFileSync } from "node:fs";
import { Instrumenter } from "@stryker-mutator/instrumenter";
const [name, out, first, last] = process.argv.slice(1);
const content = readFileSync(0, "utf8");
const mutate = [{ start: { line: first - 1, column: 0 }, end: { line: last - 1, column: 9999 } }];
const quiet = new Proxy({}, { get: () => () => false });
const { mutants } = await new Instrumenter(quiet)
  .instrument([{ name, content, mutate }], { plugins: null, excludedMutations: [], ignorers: [] });
const offset = ({ line, column }) => content.split("\\n").slice(0, line).reduce((sum, text) => sum + text.length + 1, column);
// Stryker replaces a node of the tree. In text, an operation needs brackets to stay one node.
const whole = ({ mutatorName, replacement }) => /^(Logical|Arithmetic|Equality)/.test(mutatorName) ? "(" + replacement + ")" : replacement;
writeFileSync(out, JSON.stringify(mutants.map((each) =>
  content.slice(0, offset(each.location.start)) + whole(each) + content.slice(offset(each.location.end)))));`;

/** The whole text of the source, once for each mutant of the function on `lines`. */
export async function outsideMutants(
  { library, path, name }: Subject,
  input: string,
  lines: [first: number, last: number],
): Promise<string[]> {
  await using stack = new AsyncDisposableStack();
  const out = stack.adopt(await Deno.makeTempFile(), (path) => Deno.remove(path));
  if (library.language === "Python") {
    const folder = await provided("mutmut-3.3.1", (folder) => makeVenv(folder, "mutmut==3.3.1"));
    await outputOf([join(folder, "bin", "python"), "-c", MUTMUT, name, out], { input });
  } else {
    const install = [
      "npm",
      "install",
      "--prefix",
      ".",
      "--ignore-scripts",
      "@stryker-mutator/instrumenter@8.7.1",
    ];
    const cwd = await provided("stryker-instrumenter-8.7.1", (cwd) => outputOf(install, { cwd }));
    await outputOf(["node", "--input-type=module", "-e", STRYKER, path, out, ...lines.map(String)], {
      cwd,
      input,
    });
  }
  const all: string[] = JSON.parse(await Deno.readTextFile(out));
  const count = Math.min(all.length, MAX_MUTANTS);
  return Array.from({ length: count }, (_, index) => all[Math.floor(index * all.length / count)]!);
}
