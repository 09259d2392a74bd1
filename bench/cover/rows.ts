export const COVER_WAYS = ["lex", "bare"] as const;
export type CoverWay = (typeof COVER_WAYS)[number];

/** What the benchmark of `lex cover` records. */
export interface CoverRows {
  covers: {
    subject: string;
    way: CoverWay;
    model: string;
    capSeconds: number;
    seconds: number;
    /** lex's status, or why the bare prompt's reply ended. */
    status: string;
    calls: number;
    written: number;
  };
  kills: {
    subject: string;
    /** The library's own tests have no model. */
    way: CoverWay | "own";
    model: string;
    mutants: number;
    killed: number;
    /** Of new tests: how many were kept, and how many of the reruns failed. */
    kept?: number;
    failedReruns?: number;
  };
}
