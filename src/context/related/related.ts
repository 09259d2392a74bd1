import { intentOf } from "../../packet/intent.ts";
import type { Excerpt } from "../../syntax/excerpt.ts";
import { embeddedTests } from "../../syntax/inline_tests.ts";
import {
  codeOf,
  findSymbol,
  type Item,
  type Outline,
  splitSymbol,
  throughNamespaces,
} from "../../syntax/outline.ts";
import { encloses, wordsOf } from "../../text/spans.ts";
import { moduleName } from "../../verify/tests/test_paths.ts";
import type { TargetView } from "../prompt.ts";
import type { CodeIndex, Definition } from "./code_index.ts";
import { Digest, type ShownFile } from "./digest.ts";
import { type Blank, countNames, likelyUses, lookAlikes } from "./likely.ts";
import { referencesInCode, referencesInProse } from "./references.ts";
import { definitionsUsed, isConstructor, ownerTypes, typeMembers, typesInPlay } from "./uses.ts";

/** In tokens, each with those before it: what is surely needed, and then bodies and guesses, which only may be. */
const BUDGET = { signatures: 600, fields: 450, guesses: 400, bodies: 240 };
const MAX_GUESSES = 16;
const BEST_GUESSES = 8;
const MAX_REACHED_TYPES = 2;
const MAX_IMPORT_CHARS = 5000;
const MAX_NAMES_SEARCHED = 8;

/** What one file to change calls for. */
interface Needs {
  target: TargetView;
  outline?: Outline;
  /** The definitions that the prompt shows already, as the code to change. */
  items: Item[];
  used: Definition[];
  named: Definition[];
  /** Whether the import of a name bears on the change. */
  imported(name: string): boolean;
  /** For code that is yet to be written: the types that it works with, a model of its style, and guesses. */
  state: Definition[];
  example: Definition[];
  likely: Definition[];
  /** The constructors of the types that the best guesses are, take or return. */
  fields: Definition[];
}

/** What the goal names. A plain word counts only if it is capitalised, and a name of code may lie anywhere. */
async function namedByGoal(
  codebase: CodeIndex,
  target: TargetView,
  goal: string,
  owners: string[],
): Promise<Definition[]> {
  const { codeWords } = intentOf({ goal });
  const own = wordsOf(`${target.editable} ${target.names.join(" ")}`);
  const references = referencesInProse(goal).filter(({ name }) =>
    codeWords.has(name) || /^\p{Lu}/u.test(name)
  );
  const asMembers = references.filter(({ after }) => !after).map(({ name }) => ({ name, after: "self" }));
  const found = await definitionsUsed(codebase, target.path, [...references, ...asMembers], owners);
  const unknown = references.filter(({ name, after }) =>
    !after && codeWords.has(name) && !own.has(name) && !found.some(({ item }) => item.name === name)
  );
  for (const { name } of unknown.slice(0, MAX_NAMES_SEARCHED)) {
    const far = await codebase.elsewhere(name, target.path);
    const inner = references.filter(({ after }) => after === name);
    found.push(...far, ...far[0] ? await definitionsUsed(codebase, far[0].path, inner) : []);
  }
  return found;
}

/** What it takes to make or read a value of these types: the type itself, its constructor and its fields. */
async function stateOf(codebase: CodeIndex, types: readonly Definition[]): Promise<Definition[]> {
  const members = await typeMembers(codebase, ...types);
  return [
    ...types,
    ...members.filter(({ item }) => isConstructor(item)),
    ...members.filter(({ item }) => item.kind === "value"),
  ];
}

async function needsOf(codebase: CodeIndex, target: TargetView, goal: string): Promise<Needs> {
  const { path, names, editable, form } = target;
  const outline = await codebase.outline(path);
  const items = !outline
    ? []
    : form === "whole"
    ? outline.items
    : names.flatMap((name) => findSymbol(outline, name));
  const owners = [...items.map((item) => item.path), ...names.map(splitSymbol)].flatMap((parts) =>
    parts.at(-2) ?? []
  );
  const references = await referencesInCode(codebase.syntax, path, editable);
  const used = await definitionsUsed(codebase, path, references, owners);
  const named = await namedByGoal(codebase, target, goal, owners);
  const isType = ({ item }: Definition): boolean => item.kind !== "function" && item.path.length === 1;
  const spoken = new Set([...references.map(({ name }) => name), ...intentOf({ goal }).codeWords]);
  const counts = target.isWritten ? undefined : await countNames(codebase, [path]);
  const imported = (name: string): boolean => spoken.has(name) || (!!counts && !counts.has(name));
  const needs = {
    target,
    outline,
    items,
    used,
    named,
    imported,
    state: [],
    example: [],
    likely: [],
    fields: [],
  };
  if (target.isWritten) return { ...needs, state: await stateOf(codebase, named.filter(isType)) };

  const types = [
    ...new Set([...await ownerTypes(codebase, path, owners), ...[...named, ...used].filter(isType)]),
  ];
  const blank: Blank = { path, items, names, types, about: `${goal}\n${editable}` };
  const example = (await lookAlikes(codebase, blank)).slice(0, 1);
  const likely = (await likelyUses(codebase, blank)).slice(0, MAX_GUESSES);
  const reached = await typeMembers(codebase, ...await typesInPlay(codebase, likely.slice(0, BEST_GUESSES)));
  const fields = reached.filter(({ item }) => isConstructor(item)).slice(0, MAX_REACHED_TYPES);
  return { ...needs, state: await stateOf(codebase, types), example, likely, fields };
}

/** The first lines of the target's owners, and the imports of what it uses, may use or is shown. */
function frameOf({ target, outline, items, imported }: Needs, excerpt: Excerpt, shown: Definition[]): void {
  if (!outline || target.form === "whole" || target.form === "lines") return;
  items.forEach((item) => excerpt.openAround(item));
  const far = new Set(
    shown.filter(({ path }) => path !== target.path).flatMap((
      { path, item },
    ) => [item.path[0]!, moduleName(path)]),
  );
  for (const item of throughNamespaces(outline.items).filter(({ kind }) => kind === "import")) {
    const code = codeOf(outline, item);
    const names = (code.length > MAX_IMPORT_CHARS ? [] : outline.language.bindings(code)).flatMap(
      (binding) => {
        const name = binding.name ?? binding.likelyName;
        const isWanted = name &&
          (imported(name) || !wordsOf(binding.list?.entry ?? name).isDisjointFrom(far));
        return isWanted ? [name] : [];
      },
    );
    if (names.length > 0) excerpt.addImport(item, new Set(names));
  }
}

/**
 * The definitions that the model needs beside the code to change: those that the goal names, that the code and its
 * tests use, and that unwritten code is likely to use. `isShown` tells what the prompt holds already.
 */
export async function relatedCode(
  codebase: CodeIndex,
  { goal, targets, tests, isShown }: {
    goal: string;
    targets: readonly TargetView[];
    tests: readonly ShownFile[];
    isShown(definition: Definition): boolean;
  },
): Promise<ShownFile[]> {
  const needs = await Array.fromAsync(targets, (target) => needsOf(codebase, target, goal));
  const byTests: Definition[] = [];
  for (const { path, text } of tests) {
    const found = await definitionsUsed(codebase, path, await referencesInCode(codebase.syntax, path, text));
    byTests.push(...found.filter((each) => each.path !== path));
  }
  const isNew = (definition: Definition): boolean => {
    const { path, outline, item } = definition;
    const hidden = [
      ...needs.find(({ target }) => target.path === path)?.items ?? [],
      ...embeddedTests(outline, path),
    ];
    return !hidden.some((each) => encloses(each, item) || encloses(item, each)) && !isShown(definition);
  };
  const all = (...keys: ("used" | "named" | "state" | "example" | "likely" | "fields")[]): Definition[] =>
    keys.flatMap((key) => needs.flatMap((each) => each[key])).filter(isNew).slice(0, 80);
  const holdsFields = ({ item }: Definition): boolean => item.kind !== "function" || isConstructor(item);

  const digest = new Digest((path, excerpt, shown) => {
    for (const each of needs) if (each.target.path === path) frameOf(each, excerpt, shown);
  });
  digest.add(all("named", "used"), "signature", BUDGET.signatures);
  digest.add(all("named"), "code", BUDGET.signatures);
  digest.add(all("used").filter(holdsFields), "code", BUDGET.fields);
  // A class's constants come one to a definition, and say less than its constructor or a struct.
  const isConstant = ({ item }: Definition): boolean => item.kind === "value" && item.path.length > 1;
  digest.add(all("state").filter((each) => !isConstant(each)), "code", BUDGET.fields);
  digest.add(
    all("likely").slice(0, BEST_GUESSES).filter(({ item }) => !isConstructor(item)),
    "signature",
    BUDGET.fields,
  );
  digest.add(all("likely").slice(0, BEST_GUESSES).filter(holdsFields), "code", BUDGET.fields);
  digest.add(all("fields"), "code", BUDGET.guesses);
  digest.add(all("likely").filter(({ item }) => !isConstructor(item)), "signature", BUDGET.guesses);
  digest.add(all("example"), "example", BUDGET.guesses);
  digest.add(all("state"), "signature", BUDGET.bodies);
  digest.add(byTests.filter(isNew).filter(holdsFields), "code", BUDGET.bodies);
  digest.add(byTests.filter(isNew), "signature", BUDGET.bodies);
  digest.add(all("used"), "code", BUDGET.bodies);
  const own = needs.flatMap(({ target: { path }, outline }) => outline ? [{ path, outline }] : []);
  // The files to change come last, next to the code to change.
  return digest.files(own).reverse();
}
