import { posix } from "node:path";
import { invalid, type LexError } from "../../core/errors.ts";
import { clip } from "../../core/text.ts";
import type { Target } from "../../packet/packet.ts";
import { mentions } from "../tests/test_paths.ts";
import { succeeded, type Trial } from "../trial.ts";

interface Sign {
  /** Its first group, if it has one, is the thing that is missing; the command must name that. */
  pattern: RegExp;
  fix: string;
  /** A file that could cure it, if the packet may change that file. */
  curedBy?: RegExp;
}

const INSTALL = "Install it, or give its path in the command.";
const CORRECT_PATH = "Correct the path: commands run in the repository's root, or in `cwd`.";

const SIGNS: Sign[] = [
  {
    pattern:
      /^(?:\S*sh|env): (?:(?:line )?\d+: )?(?:exec: )?['‘]?([^:'’]+)['’]?: (?:(?:command )?not found|No such file)/,
    fix: INSTALL,
  },
  { pattern: /^(?:make: |pyenv: )(\S+): (?:command not found|No such file)/, fix: INSTALL },
  { pattern: /^'(.+)' is not recognized as an internal or external command/, fix: INSTALL },
  {
    pattern: /^\S*sh: (?:(?:line )?\d+: )?([^:]+): Permission denied/,
    fix: "Make it executable, or name its interpreter.",
  },
  {
    pattern: /^\/bin\/sh: (?:-c: )?(?:line )?\d+: (?:[sS]yntax error|unexpected EOF)/,
    fix: "Correct the command: it runs in `sh`.",
  },
  { pattern: /^\S*sh: .*(?:can't cd to|cannot open|Can't open|cd:) ([^\s:]+)/, fix: CORRECT_PATH },
  {
    pattern: /^\S*python[\w.]*: No module named '?([\w.]+)/,
    fix: "Install it, or name the virtualenv's own python.",
  },
  { pattern: /^\S*python[\w.]*: can't open file '(.+?)'/, fix: CORRECT_PATH },
  { pattern: /^ERROR: file or directory not found: ([^:]+)/, fix: CORRECT_PATH },
  { pattern: /^ImportError: Start directory is not importable: '(.+)'/, fix: CORRECT_PATH },
  {
    pattern: /^(?:Could not find|Error: Cannot find module|error: (?:Import|Module not found)) ['"](.+?)['"]/,
    fix: CORRECT_PATH,
  },
  { pattern: /^stat (\S+): (?:directory not found|no such file)/, fix: CORRECT_PATH },
  {
    pattern: /^.*(?:pytest|unittest|__main__\.py): error: unrecognized arguments|^\S*node: bad option/,
    fix: "Correct the flag, or install the plugin that adds it.",
  },
  {
    pattern:
      /^error: rustup could not choose|^error: toolchain '.*' is not installed|^pyenv: version .* is not installed/,
    fix: "Install that toolchain, or choose one that is installed.",
    curedBy: /^rust-toolchain|^\.python-version$/,
  },
  { pattern: /^error: (?:no such command|no test target named):? `(.+?)`/, fix: "Correct the name." },
  {
    pattern:
      /^(?:npm (?:error|ERR!)| ?ERR_PNPM_NO_SCRIPT ) ?(?:Missing script|enoent Could not read package\.json)|^Task not found: /,
    fix: "Name a script that the project has, or set `cwd`.",
    curedBy: /^(?:package\.json|deno\.jsonc?)$/,
  },
  {
    pattern: /^make: \*\*\* (?:No rule to make target [`'][^']+'\.|No targets specified)/,
    fix: "Name a rule that the Makefile has, or set `cwd`.",
    curedBy: /makefile$|\.mk$/i,
  },
  {
    pattern:
      /^error: could not find `Cargo\.toml`|^go: (?:go\.mod file not found|cannot find main module)|^pattern .* does not contain main module/,
    fix: "Set `cwd` to the project's folder.",
    curedBy: /^(?:Cargo\.toml|go\.(?:mod|work))$/,
  },
];

/** unittest reports a test module that does not exist as one failing test. */
const MISSING_MODULE: Sign = { pattern: /^ModuleNotFoundError: No module named '(.+)'/, fix: CORRECT_PATH };

export interface Expectation {
  /** The words of the command, and of the scripts that it calls. */
  words: readonly string[];
  targets: readonly Target[];
  /** The targets' files that do not exist yet. */
  missing: readonly string[];
}

/** Whether the change itself may bring the missing thing about. */
function isToCome(name: string, { words, targets, missing }: Expectation): boolean {
  const last = posix.basename(name);
  const stems = [last, posix.parse(last).name, last.split(".").at(-1)!];
  return missing.some((path) =>
    [...path.split("/"), posix.parse(path).name].some((part) => stems.includes(part))
  ) ||
    targets.some(({ path, symbol }) =>
      symbol === name ||
      words.some((word, index) =>
        /^(?:\.|source)$/.test(word) && words[index + 1]?.endsWith(posix.basename(path))
      )
    );
}

/** The error for a command that failed before it reached any test, for a reason that no change can cure. */
export function cannotStart(trial: Trial, expectation: Expectation): LexError | undefined {
  if (succeeded(trial) || trial.timedOut || trial.tally?.passed) return undefined;
  const { words, targets } = expectation;
  const neverImported = trial.text.includes("_FailedTest") &&
    !/^ {2}File "(?!.*unittest[\\/]loader|<frozen|.*importlib)/m.test(trial.text);
  for (const line of trial.text.split("\n")) {
    for (
      const { pattern, fix, curedBy } of neverImported ? [MISSING_MODULE] : trial.tally?.failed ? [] : SIGNS
    ) {
      const match = pattern.exec(line);
      if (!match || targets.some(({ path }) => curedBy?.test(posix.basename(path)))) continue;
      const name = match[1];
      const named = name === undefined || neverImported ||
        words.some((word) =>
          word === name || (/[./]/.test(word + name) && mentions(word, posix.basename(name)))
        );
      if (!named || (name !== undefined && isToCome(name, expectation))) continue;
      return invalid(
        `The ${trial.kind} command \`${clip(trial.command, 200)}\` cannot start: ${clip(line, 300)}`,
        fix,
      );
    }
  }
}
