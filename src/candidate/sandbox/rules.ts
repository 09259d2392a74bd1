import { contains } from "../paths.ts";

/** The folder inside bubblewrap where lex mounts what it lends. */
export const INSIDE = "/run/lex";

/** What commands find at one path and below it. The rule for the longest path wins. */
export type Rule =
  & { path: string }
  & (
    /** Nothing. `scratch` is an empty folder whose contents are thrown away. */
    | { access: "none" | "scratch" }
    /** The host's own, or what is at `from`. */
    | { access: "read" | "write"; from?: string }
    /** The host's own, and writes are thrown away. */
    | { access: "discard" }
    | { access: "link"; to: string }
    /** `lower` folders, the last on top, with writes going to `upper`. */
    | { access: "layers"; lower: string[]; upper: string; work: string }
  );

const showsHost = (rule: Rule | undefined): boolean =>
  !rule || rule.access === "discard" || ((rule.access === "read" || rule.access === "write") && !rule.from);

function isNeeded(rule: Rule, outer: Rule | undefined): boolean {
  if (rule.access === "none") return showsHost(outer);
  if (rule.access === "link") {
    return !showsHost(outer) && outer?.access !== "link" && outer?.access !== "layers";
  }
  return rule.access !== "read" || rule.from !== undefined || !showsHost(outer);
}

/**
 * Puts rules in the order to apply them, outermost first, over a host that can be read and not written.
 * Of two for one path the later wins, and those that change nothing are dropped.
 */
export function arrange(rules: readonly Rule[]): Rule[] {
  const distinct = [...new Map(rules.map((rule) => [rule.path, rule])).values()];
  const arranged: Rule[] = [];
  for (const rule of distinct.sort((a, b) => a.path.length - b.path.length)) {
    const outer = arranged.findLast(({ path }) => rule.path.startsWith(path) && contains(path, rule.path));
    if (isNeeded(rule, outer)) arranged.push(rule);
  }
  return arranged;
}
