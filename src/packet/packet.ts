/** A file, or a part of one. */
export interface Target {
  path: string;
  /** `name` or `Class.method`. */
  symbol?: string;
  /** First and last line, counted from 1. */
  lines?: [number, number];
  /** What the long form says beside the path. */
  note?: string;
}

export const ACCEPT_CHOICES = ["all_pass", "no_new_failures"] as const;

/** The commands that judge a change. */
export interface Checks {
  test: string[];
  /** Must pass too, but the model never sees their files or output. */
  holdout: string[];
  /** Run before the tests; their changes are kept for the packet's files alone. */
  format: string[];
  /** From the root. */
  cwd: string;
  timeoutSeconds: number;
  /** The packet chose the limit, so lex does not shorten it. */
  isTimeoutSet?: boolean;
  /** With `no_new_failures`, what failed before the change may go on failing in the same way. */
  accept?: (typeof ACCEPT_CHOICES)[number];
}

export interface PastedFile {
  path: string;
  text: string;
}

export const SYMBOL_CHOICES = ["undocumented", "untyped", "all"] as const;
export type SymbolChoice = (typeof SYMBOL_CHOICES)[number];

export interface FixOrder {
  kind: "fix";
  command: string;
}

/** Exactly one of `find`, `pattern` and `eachSymbol` is set. */
export interface SweepOrder {
  kind: "sweep";
  find?: string;
  pattern?: string;
  eachSymbol?: SymbolChoice;
  replace?: string;
}

export interface CoverOrder {
  kind: "cover";
  /** With `diff`, also the definitions that changed since HEAD. */
  subjects: Target[];
  diff: boolean;
  into?: string;
  cases: string[];
}

/** A task in which lex finds the work itself, where a plain packet names it in `files`. */
export type Order = FixOrder | SweepOrder | CoverOrder;

/** One task, whichever form it was written in. */
export interface Packet {
  goal: string;
  /** The long form's other sections, such as conventions and prohibitions. */
  notes?: string;
  /** Where lex finds the work itself. `files` then stays empty until it has. */
  order?: Order;
  /** With an order: globs for what may change. */
  within?: string[];
  maxSeconds?: number;
  files: Target[];
  read: Target[];
  /** Definitions, keys and lines that may disappear. */
  remove?: Target[];
  /** Files that may be replaced whole. */
  rewrite?: string[];
  /** Plant faults in a change that passes, and say which of them the tests catch. */
  mutants?: boolean;
  checks: Checks;
  each?: string;
  testAfter: string[];
  model?: string;
  attempts?: number;
  /** Code that the long form pasted. The disk wins over it. */
  pastedCode: PastedFile[];
  /** Tests that the long form pasted. One that is not on disk goes into the candidate only. */
  pastedTests: PastedFile[];
}

export const DEFAULT_TEST_TIMEOUT_SECONDS = 300;

/** A packet with every key at its default, besides those given. */
export function packetWith(keys: Partial<Omit<Packet, "checks">>, checks: Partial<Checks> = {}): Packet {
  return {
    goal: "",
    files: [],
    read: [],
    testAfter: [],
    pastedCode: [],
    pastedTests: [],
    ...keys,
    checks: {
      test: [],
      holdout: [],
      format: [],
      cwd: ".",
      timeoutSeconds: DEFAULT_TEST_TIMEOUT_SECONDS,
      ...checks,
    },
  };
}

export const hasTests = (checks: Checks): boolean => checks.test.length + checks.holdout.length > 0;

export const pathsOf = (
  targets: readonly Target[],
): string[] => [...new Set(targets.map((target) => target.path))];
