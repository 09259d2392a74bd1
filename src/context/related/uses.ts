import { codeOf, type Item, namesOf } from "../../syntax/outline.ts";
import type { CodeIndex, Definition } from "./code_index.ts";
import { type Reference, referencesInCode } from "./references.ts";

const MAX_BASE_DEPTH = 3;
const MAX_TYPES = 24;
const CONSTRUCTOR = /^(?:__init__|constructor|initialize|__construct|new)$/;

export const isConstructor = ({ name, path }: Item): boolean =>
  path.length > 1 && (CONSTRUCTOR.test(name) || name === path.at(-2));

/** The fields and methods of these types, wherever their packages declare them. */
export async function typeMembers(
  codebase: CodeIndex,
  ...types: readonly Definition[]
): Promise<Definition[]> {
  const members: Definition[] = [];
  for (const { path, item: { name } } of types) {
    for (const file of await codebase.packageOf(path)) {
      if (!(await codebase.text(file)).includes(name)) continue;
      members.push(...(await codebase.definitionsIn(file)).filter(({ item }) => item.path.at(-2) === name));
    }
  }
  return members;
}

/** The definitions that plain names and a module's members stand for. */
async function resolved(
  codebase: CodeIndex,
  path: string,
  references: readonly Reference[],
): Promise<Definition[]> {
  const found: Definition[] = [];
  for (
    const { name, after } of new Map(references.map((each) => [`${each.after}.${each.name}`, each])).values()
  ) {
    if (after === "") continue;
    const { definitions, module } = await codebase.meaningAt(path, after ?? name);
    if (after === undefined) found.push(...definitions);
    else if (module.length > 0) found.push(...(await codebase.meaningIn(module, name)).definitions);
  }
  return found;
}

/** What a definition's first lines name: a class's bases, a function's types, or all of a struct. */
async function namedInHead(codebase: CodeIndex, { path, outline, item }: Definition): Promise<Definition[]> {
  const head = outline.text.slice(item.code.start, item.body?.start ?? item.code.end);
  const found = await resolved(codebase, path, await referencesInCode(codebase.syntax, path, head));
  return found.filter((each) => each.item !== item && each.item.kind !== "function");
}

/** The types of that name at the top of a file or its package, and then their bases. */
export async function withBases(
  codebase: CodeIndex,
  types: readonly Definition[],
  depth = MAX_BASE_DEPTH,
): Promise<Definition[]> {
  const bases: Definition[] = [];
  for (const type of depth > 0 ? types.filter(({ item }) => item.kind === "type") : []) {
    bases.push(...await namedInHead(codebase, type));
  }
  return [...new Set([...types, ...bases.length > 0 ? await withBases(codebase, bases, depth - 1) : []])];
}

/** The types that `owners` name, with their bases. */
export async function ownerTypes(
  codebase: CodeIndex,
  path: string,
  owners: readonly string[],
): Promise<Definition[]> {
  const all: Definition[] = [];
  for (const name of new Set(owners)) all.push(...await codebase.named(name, await codebase.packageOf(path)));
  return await withBases(codebase, all.filter(({ item }) => item.kind !== "function"));
}

/** The types whose members the code can reach: its own, those that it names, and those that they hold or give. */
export async function typesInPlay(codebase: CodeIndex, known: readonly Definition[]): Promise<Definition[]> {
  const types = known.filter(({ item }) => item.kind !== "function");
  const further: Definition[] = [];
  for (const each of known.slice(0, MAX_TYPES)) {
    further.push(...await namedInHead(codebase, each));
    for (const member of each.item.kind === "type" ? await typeMembers(codebase, each) : []) {
      if (member.item.kind !== "value" && !isConstructor(member.item)) continue;
      const references = await referencesInCode(
        codebase.syntax,
        member.path,
        codeOf(member.outline, member.item),
      );
      further.push(
        ...(await resolved(codebase, member.path, references)).filter(({ item }) => item.kind !== "function"),
      );
    }
  }
  return await withBases(codebase, [...new Set([...types, ...further])].slice(0, MAX_TYPES));
}

/** Whether a type, or its constructor, declares a field that is no definition of its own. */
function declaresField({ outline, item }: Definition, name: string): boolean {
  const word = RegExp.escape(name);
  const declaration = item.kind === "function"
    ? `(?:\\b(?:self|this)(?:\\.|->)|@)${word}\\s*(?::[^=\\n]+)?=(?!=)|\\b(?:private|public|protected|readonly) ${word}\\b`
    : `(?:^|[{,;])\\s*(?:[\\w()*]+ +\\*?)?${word}\\b`;
  return new RegExp(declaration, "m").test(codeOf(outline, item));
}

/** Where the first of these types that has the member declares it. */
async function memberNamed(
  codebase: CodeIndex,
  types: readonly Definition[],
  name: string,
): Promise<Definition[]> {
  for (const type of types) {
    const members = await typeMembers(codebase, type);
    const own = members.filter(({ item }) => namesOf(item).includes(name));
    const holders = [
      ...members.filter(({ item }) => isConstructor(item)),
      ...type.item.kind === "value" ? [type] : [],
    ];
    const found = own.length > 0 ? own : holders.filter((holder) => declaresField(holder, name));
    if (found.length > 0) return found;
  }
  return [];
}

/**
 * The project's definitions that `references` in the file `path` refer to, one step away, in the order of their use.
 * `owners` are the types that the code is a member of. A member is matched by its name, among the types in play.
 */
export async function definitionsUsed(
  codebase: CodeIndex,
  path: string,
  references: readonly Reference[],
  owners: readonly string[] = [],
): Promise<Definition[]> {
  const own = await ownerTypes(codebase, path, owners);
  const direct = await resolved(codebase, path, references);
  const isBare = (await codebase.outline(path))?.language.implicitSelf ||
    (await codebase.packageOf(path)).length > 1;
  const found = [...direct];
  let types: Definition[] | undefined;
  for (
    const { name, after } of new Map(references.map((each) => [`${each.after}.${each.name}`, each])).values()
  ) {
    if (after === undefined || /^(?:self|this|cls|Self)$/.test(after)) {
      const isMember = after !== undefined || (isBare && !direct.some(({ item }) => item.name === name));
      if (isMember) found.push(...await memberNamed(codebase, own, name));
      continue;
    }
    const named = direct.filter(({ item }) => item.name === after && item.kind === "type");
    types ??= await typesInPlay(codebase, [...direct, ...own]);
    found.push(
      ...await memberNamed(codebase, named.length > 0 ? await withBases(codebase, named) : types, name),
    );
  }
  return [...new Set(found)];
}
