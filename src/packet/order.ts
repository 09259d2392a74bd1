import { invalid } from "../core/errors.ts";
import { type Order, SYMBOL_CHOICES, type Target } from "./packet.ts";
import { targetText } from "./target.ts";

/** The keys that say which kind of task a packet is, each with the keys that only it takes. */
export const TASK_KEYS: Record<string, string[]> = {
  files: ["each", "remove", "rewrite", "accept", "mutants"],
  fix: ["in"],
  find: ["in", "replace"],
  pattern: ["in", "replace"],
  each_symbol: ["in"],
  cover: ["into", "cases"],
};

/** What `orderFrom` needs of a packet's keys. */
export interface OrderKeys {
  has(key: string): boolean;
  text(key: string): string | undefined;
  /** As it was written: white space counts, and it may be empty. */
  exact(key: string): string | undefined;
  list(key: string): string[];
  targets(key: string): Target[];
  choice<T extends string>(key: string, choices: readonly T[]): T | undefined;
}

/** Undefined for a packet that names its files. Throws for keys that do not go together. */
export function orderFrom(keys: OrderKeys, hasGoal: boolean, source: string): Order | undefined {
  const [task = "files", other] = Object.keys(TASK_KEYS).filter((key) => keys.has(key));
  if (other) {
    const fix = task === "files"
      ? `Say what may change with \`in\`, or leave \`${other}\` out.`
      : "Write one packet for each.";
    throw invalid(`${source}: \`${task}\` and \`${other}\` do not go together`, fix);
  }
  const stray = Object.values(TASK_KEYS).flat().find((key) =>
    keys.has(key) && !TASK_KEYS[task]!.includes(key)
  );
  if (stray) {
    const owners = Object.keys(TASK_KEYS).filter((key) => TASK_KEYS[key]!.includes(stray));
    throw invalid(
      `${source}: \`${stray}\` needs \`${owners.join("` or `")}\``,
      `Add that key, or leave \`${stray}\` out.`,
    );
  }
  if (task === "files") return undefined;
  if (task === "find" || task === "pattern" ? !keys.exact(task) : keys.list(task).length === 0) {
    throw invalid(`${source}: \`${task}\` is empty`, "Give it a value.");
  }
  if (task === "fix") return { kind: "fix", command: keys.text("fix")! };
  if (task === "cover") {
    const named = keys.targets("cover");
    const subjects = named.filter(({ path, symbol, lines }) => path !== "diff" || symbol || lines);
    return {
      kind: "cover",
      subjects,
      diff: subjects.length < named.length,
      into: keys.text("into"),
      cases: keys.list("cases"),
    };
  }
  const [find, pattern, replace] = ["find", "pattern", "replace"].map((key) => keys.exact(key));
  const eachSymbol = keys.choice("each_symbol", SYMBOL_CHOICES);
  if (!hasGoal && replace === undefined && (eachSymbol ?? "all") === "all") {
    throw invalid(
      `${source}: there is no goal`,
      `Say what to do at each place${eachSymbol ? "" : ", or give `replace`"}.`,
    );
  }
  return { kind: "sweep", find, pattern, eachSymbol, replace };
}

/** An order in a few words, for a list of runs or an auditor. */
export function orderText(order: Order | undefined): string {
  switch (order?.kind) {
    case "fix":
      return `Make this command pass: ${order.command}`;
    case "sweep": {
      const { find, pattern, eachSymbol, replace } = order;
      const places = eachSymbol ? `definition that is ${eachSymbol}` : `match of ${find ?? pattern}`;
      return replace === undefined
        ? `Change each ${places.replace(" that is all", "")}`
        : `Replace each ${places} by ${replace}`;
    }
    case "cover":
      return `Write tests for ${
        [...order.subjects.map(targetText), ...order.diff ? ["the diff"] : []].join(", ")
      }`;
    default:
      return "";
  }
}
