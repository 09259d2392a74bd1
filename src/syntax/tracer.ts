import type { Edit } from "../text/spans.ts";
import type { Item, Parsed } from "./item.ts";

/**
 * What a traced file does when it runs. It appends lines to the `log`:
 * - `reached N` when unit N first runs. If the log then holds every unit, N fails from then on.
 * - `seen` and its path, when it loads.
 * - In a process that runs tests, `opened` when it takes control and `closed` when it hands control back. It fails only
 *   after that, so code which ends the process never does. `pending` is for a promise that is unsettled at the end.
 *
 * Where the log cannot be written, it prints the lines after `PRINTED_MARK`, or else fails at once.
 */
export interface Trace {
  /** An absolute path. */
  log: string;
  /** How many there are in all files together. They count from 0. */
  unitCount: number;
  path: string;
  /** This file's. One without functions is reached by loading the file. */
  units: { id: number; functions: Item[] }[];
  /** The ends of the paths of test scripts, without their extensions. `-c` stands for code on the command line. */
  scripts: string[];
  /** In such a script nothing fails, so that every call is watched. */
  onlyWatches: boolean;
  /** What the file calls while a test loads it does not count as reached. */
  callsItself: boolean;
  /** A compiled test must see a function return before it fails, since the function may end the process. */
  mayExit: boolean;
}

export const PRINTED_MARK = "lex-trace: ";

/** Makes the code of one language tell whether tests reach it. */
export interface Tracer {
  /** Whether loading this file can be seen. */
  seesLoading(file: Parsed): boolean;
  /** It writes `seen`, `opened` and `closed` too, and not only `reached`. */
  watches?: boolean;
  edits(file: Parsed, trace: Trace): Edit[];
}
