import { join } from "node:path";
import { below } from "../paths.ts";
import { inspect, makeWay, removeTree, unlock } from "../plain_files.ts";
import { arrange, type Rule } from "./rules.ts";

/** A read-only host, with no network, no view of its processes, and nothing that outlives lex. */
export const ISOLATION = [
  ...["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"],
  ...["--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"],
];

const isFolder = (path: string): boolean => inspect(path)?.isDirectory === true;

function mountArguments(rule: Rule): string[] {
  const { path } = rule;
  switch (rule.access) {
    case "none":
      return isFolder(path) ? ["--tmpfs", path] : ["--ro-bind", "/dev/null", path];
    case "scratch":
      return ["--tmpfs", path];
    case "read":
      return ["--ro-bind-try", rule.from ?? path, path];
    case "write":
      return ["--bind-try", rule.from ?? path, path];
    case "discard":
      return ["--overlay-src", path, "--tmp-overlay", path];
    case "link":
      return ["--symlink", rule.to, path];
    case "layers": {
      const lower = rule.lower.flatMap((layer) => ["--overlay-src", layer]);
      return [...lower, "--overlay", rule.upper, rule.work, path];
    }
  }
}

/** The folder on the host that takes a rule's writes, if it is one of lex's own. */
const backing = (rule: Rule): string | undefined =>
  rule.access === "layers" ? rule.upper : rule.access === "write" ? rule.from : undefined;

/** bubblewrap follows links on its way to a mount point, so none that an earlier command planted may stay. */
function clearMountPoints(rules: readonly Rule[]): void {
  rules.forEach((rule, index) => {
    const outer = rules.slice(0, index).findLast(({ path }) => below(path, rule.path) !== undefined);
    const base = outer && backing(outer);
    if (!base) return;
    const way = below(outer.path, rule.path)!;
    makeWay(base, way);
    const found = unlock(join(base, way));
    const source = backing(rule) ?? (rule.access === "read" && rule.from || rule.path);
    const fits = rule.access !== "link" && (isFolder(source) ? found?.isDirectory : found?.isFile);
    if (!fits) removeTree(join(base, way));
  });
}

/** Readies the mount points, and gives the arguments that come before the command. */
export function bubblewrapArguments(rules: readonly Rule[], cwd: string): string[] {
  const arranged = arrange(rules);
  clearMountPoints(arranged);
  const emptied = arranged.filter(({ access, path }) => access === "none" && isFolder(path));
  return [
    ...ISOLATION,
    ...arranged.flatMap(mountArguments),
    ...emptied.flatMap(({ path }) => ["--remount-ro", path]),
    ...["--chdir", cwd, "--"],
  ];
}
