/** What the benchmarks of `lex fix` record. */
export interface FixRows {
  findings: {
    work: string;
    model: string;
    set: string;
    attemptLimit: number;
    seconds: number;
    /** How lex says that it mended them. */
    by: Record<"rule" | "replay" | "model", number>;
    /** Counted from the tool's output, apart from lex. */
    found: number;
    left: number;
    /** How many findings the tool's own fixer leaves, and how many of those lex mended. */
    unfixable: number;
    unfixableDone: number;
    /** Left because the time ran out before their first try. */
    untried: number;
    /** Null for a release without tests. */
    testsPass: boolean | null;
    /** The size of each prompt, by the server's count. */
    prompts: number[];
  };
  peers: {
    way: string;
    model: string;
    capSeconds: number;
    seconds: number;
    found: number;
    /** None count if the tests then fail. */
    done: number;
  };
  ranks: {
    bug: string;
    set: string;
    language: string;
    /** Null when the definition is not among those listed. */
    rank: number | null;
    coverage: boolean;
    seconds: number;
  };
  mends: {
    bug: string;
    way: "named" | "found";
    model: string;
    attemptLimit: number;
    capSeconds: number;
    passed: boolean;
    status: string;
    attempts?: number;
    seconds: number;
  };
  growth: { way: string; findings: number; calls: number; seconds: number; megabytes: number };
}
