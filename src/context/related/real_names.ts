import { nearest } from "../../core/nearest.ts";
import { fenced } from "../../core/text.ts";
import { fenceLanguage } from "../../syntax/languages/registry.ts";
import { moduleName } from "../../verify/tests/test_paths.ts";
import { termsOf } from "../view_lines.ts";
import type { CodeIndex, Definition } from "./code_index.ts";
import { Digest } from "./digest.ts";
import { importedBy } from "./likely.ts";
import { isConstructor, ownerTypes, typeMembers, withBases } from "./uses.ts";

const MAX_NAMES = 25;
const MAX_SIGNATURES = 4;
const MAX_TOKENS = 220;

/** A file that was changed, and the types whose members were. */
export interface Scene {
  path: string;
  owners: string[];
}

/** What `owner` holds, be it a module or a type; without an owner, what the file can name. */
async function heldBy(codebase: CodeIndex, { path, owners }: Scene, owner?: string): Promise<Definition[]> {
  if (!owner) {
    const { taken } = await importedBy(codebase, path);
    return [...await codebase.topLevel(await codebase.packageOf(path)), ...taken];
  }
  if (/^(?:this|self)$/.test(owner)) {
    return await typeMembers(codebase, ...await ownerTypes(codebase, path, owners));
  }
  const name = owner.includes("/") ? moduleName(owner) : owner.split(/\.|::/).at(-1)!;
  const { definitions, module } = await codebase.meaningAt(path, name);
  const files = module.length > 0
    ? module
    : (await codebase.importedFiles(path)).filter((file) => moduleName(file) === name);
  if (files.length > 0) return await codebase.topLevel(files);
  // JavaScript names the variable, which is often called after its class.
  const types = definitions.length > 0
    ? definitions
    : await codebase.elsewhere(name[0]!.toUpperCase() + name.slice(1), path);
  return [
    ...types.filter(({ item }) => item.kind === "value"),
    ...await typeMembers(codebase, ...await withBases(codebase, types)),
  ];
}

/** What exists where the code looked for `name` in vain, the nearest names first. Empty if the project does not say. */
export async function realNames(
  codebase: CodeIndex,
  scene: Scene,
  name: string,
  owner?: string,
): Promise<string> {
  const held = await heldBy(codebase, scene, owner);
  if (held.length === 0) return "";
  const [terms, closest] = [termsOf(name), nearest(name, held.map(({ item }) => item.name))];
  const score = ({ item }: Definition): number =>
    termsOf(item.name).intersection(terms).size + (item.name === closest ? 0.9 : 0);
  const holdsFields = ({ item }: Definition): boolean =>
    isConstructor(item) || (!!owner && item.kind === "value");
  const ranked = held.filter(({ item }) => !item.name.startsWith("__")).sort((a, b) => score(b) - score(a));
  const digest = new Digest();
  digest.add(ranked.slice(0, MAX_SIGNATURES), "signature", MAX_TOKENS);
  digest.add(held.filter(holdsFields).slice(0, MAX_SIGNATURES), "code", MAX_TOKENS);
  const others = [...new Set(ranked.slice(MAX_SIGNATURES).map(({ item }) => item.name))].slice(0, MAX_NAMES);
  return [
    `There is no \`${name}\`${owner ? ` in \`${owner}\`` : ""}. These exist:`,
    ...digest.files().map(({ path, text }) => fenced(text, fenceLanguage(path))),
    others.length > 0 && `Also: ${others.join(", ")}.`,
  ].filter(Boolean).join("\n");
}
