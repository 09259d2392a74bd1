import ignore from "ignore";

/** The rules of one folder, which is "" for the root and otherwise ends in a slash. */
export interface IgnoreRules {
  folder: string;
  matcher: ReturnType<typeof ignore>;
}

/** `exclusions` count at the root, where the `.gitignore` overrules them. */
export function ignoreRules(folder: string, gitignore: string, exclusions: string): IgnoreRules {
  const matcher = ignore({ ignorecase: false, allowRelativePaths: true });
  return { folder, matcher: matcher.add(folder ? "" : exclusions).add(gitignore) };
}

/** `rules` are those of the folders above `path`, from the root down. */
export function gitIgnores(rules: readonly IgnoreRules[], path: string): boolean {
  for (const { folder, matcher } of rules.toReversed()) {
    const { ignored, unignored } = matcher.test(path.slice(folder.length));
    if (ignored || unignored) return ignored;
  }
  return false;
}
