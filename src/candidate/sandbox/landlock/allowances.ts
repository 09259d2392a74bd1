import { join } from "node:path";
import { entriesOf, readPlainText } from "../../plain_files.ts";
import { arrange, type Rule } from "../rules.ts";
import type { Allowance } from "./plan.ts";

/** Not /dev/pts or /dev/shm, which hold the user's terminals and other programs' memory. */
const DEVICES = ["null", "zero", "full", "random", "urandom"].map((name) => `/dev/${name}`);

function rightOf(rule: Rule): "read" | "write" | undefined {
  if (rule.access !== "read" && rule.access !== "write") return undefined;
  // Nothing can be put in a file's place here, so it is hidden unless its stand-in says the same.
  const isItself = !rule.from || rule.from === rule.path ||
    readPlainText(rule.from) === readPlainText(rule.path);
  return isItself ? rule.access : undefined;
}

/**
 * Landlock can only allow, and for a whole folder at once. So a folder that holds something hidden is allowed
 * entry by entry, as it is now.
 */
export function allowancesFor(given: readonly Rule[]): Allowance[] {
  const rules = arrange([{ access: "none", path: "/dev" }, ...given]).filter(({ access }) =>
    access !== "link"
  );
  const ruled = new Set(rules.map(({ path }) => path));
  const hidden = rules.filter((rule) => !rightOf(rule)).map(({ path }) => path);
  function allow(path: string, right: "read" | "write", mayList: boolean): Allowance[] {
    const inside = join(path, "/");
    if (!hidden.some((other) => other.startsWith(inside))) return [[path, right]];
    const entries = entriesOf(path).filter(({ name, isSymlink }) => !isSymlink && !ruled.has(inside + name));
    return [
      ...mayList ? [[path, "list"] as Allowance] : [],
      ...entries.flatMap(({ name }) => allow(inside + name, right, false)),
    ];
  }
  return [
    // The right to list / would show the name of every file that the user has.
    ...allow("/", "read", false),
    ...DEVICES.map((path): Allowance => [path, "write"]),
    ...rules.flatMap((rule) => rightOf(rule) ? allow(rule.path, rightOf(rule)!, true) : []),
  ];
}
