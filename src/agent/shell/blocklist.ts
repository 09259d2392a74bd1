// A seat belt against a model's slips, which reads no further into a command than these patterns do.
// The sandbox is what confines it.

/** Where a program's name can stand: first, after an operator or `sh -c`, or behind a wrapper. */
const START = String.raw`(?:^|[;&|({\x60\n]|\s-\w*c\s+["'])[ \t]*` +
  String.raw`(?:(?:\w+=\S*|env|exec|xargs|nohup|time|command|then|else|do)[ \t]+)*(?:[\w./-]*/)?`;
const REST = String.raw`[^;&|\n]*`;
const EVERYTHING = String.raw`["']?(?:/|~|\$HOME|\$\{HOME\})["']?/?\*?["']?(?=$|[\s;&|)])`;

const GIT = new RegExp(
  String.raw`${START}git(?:\.exe)?(?:[ \t]+(?:-[Cc][ \t]+\S+|-\S+))*[ \t]+([a-z][\w-]*)(${REST})`,
  "g",
);

const BLOCKED: [what: string, pattern: RegExp][] = [
  ["takes another user's rights", new RegExp(String.raw`${START}(?:sudo|doas|su|pkexec)(?=\s|$)`)],
  ["wipes the root or the home folder", new RegExp(String.raw`${START}rm(?=\s)${REST}\s${EVERYTHING}`)],
  [
    "wipes the root or the home folder",
    new RegExp(String.raw`${START}find\s+${EVERYTHING}${REST}\s-delete`),
  ],
  ["wipes a disk", new RegExp(String.raw`${START}(?:mkfs\b|dd\s${REST}of=/dev/(?!null|std))`)],
  ["is a fork bomb", /(?:^|[\s;&|])([\w:.]+)\s*\(\s*\)\s*\{\s*\1\s*\|\s*\1\s*&/],
];

const ALWAYS_READS = new Set([
  ...["status", "diff", "log", "show", "blame", "grep", "shortlog", "describe", "help", "version"],
  ...["ls-files", "ls-tree", "cat-file", "rev-parse", "rev-list", "merge-base", "check-ignore"],
  ...["show-ref", "for-each-ref", "diff-tree"],
]);

/** Subcommands that read only when their arguments are these. */
const SOMETIMES_READS = new Map([
  ["branch", /^(\s+(-[arv]+|--(all|remotes|show-current)))*(\s+(--list|--contains|--merged)\b.*)?$/],
  ["tag", /^(\s+(-l|--list)\b.*)?$/],
  ["remote", /^(\s+(-v|get-url\s.*))?$/],
  ["stash", /^\s+(list|show)\b/],
  ["config", /^\s+(--get\S*|get|--list|list|-l)\b/],
  ["reflog", /^(\s+show\b.*)?$/],
]);

const FORCED = /\s(--forc\S*|--hard|--discard-changes|--mirror|-[a-zA-Z]*f[a-zA-Z]*)(?=[\s"')]|$)/;
const FORCED_BY_SUBCOMMAND = new Map([
  ["branch", /\s-\w*[DMC]/],
  ["checkout", /\s-\w*B/],
  ["switch", /\s-\w*C/],
  ["push", /\s["']?\+\S/],
]);

function gitChanges(command: string): { subcommand: string; rest: string }[] {
  return [...command.matchAll(GIT)]
    .map(([, subcommand, rest]) => ({
      subcommand: subcommand!,
      rest: rest!.replace(/\s\d?>.*|[\s)\x60]+$/g, ""),
    }))
    .filter(({ subcommand, rest }) =>
      !ALWAYS_READS.has(subcommand) && !SOMETIMES_READS.get(subcommand)?.test(rest)
    );
}

export const changesGit = (command: string): boolean => gitChanges(command).length > 0;

/** Completes "This command …", for one that is never run, whoever approves it. */
export function whyBlocked(command: string): string | undefined {
  const forced = gitChanges(command).some(({ subcommand, rest }) => {
    const flags = rest.replace(/\s(-a?m|--message)[\s=]*("[^"]*"|'[^']*')/g, "").replace(/["'](?=-)/g, "");
    return FORCED.test(flags) || FORCED_BY_SUBCOMMAND.get(subcommand)?.test(flags);
  });
  return forced ? "forces a git operation" : BLOCKED.find(([, pattern]) => pattern.test(command))?.[0];
}
