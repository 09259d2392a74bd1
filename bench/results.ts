import { loadavg, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { ifExists, writeAtomically } from "../src/core/files.ts";
import { lock } from "../src/core/lock.ts";
import { VERSION } from "../src/core/runtime.ts";
import { detectHardware } from "../src/machine/detect.ts";
import { describeHardware } from "../src/machine/hardware.ts";
import { hashOf } from "../src/workspace/change.ts";
import type { CoverRows } from "./cover/rows.ts";
import type { FixRows } from "./fix/rows.ts";
import type { SetName } from "./sets/choose.ts";
import { outputOf, PROJECT_ROOT } from "./tools.ts";
import type { WayName } from "./ways/ways.ts";

export interface Stamp {
  hardware: string;
  /** With `+` when lex's source had changes on top of it. */
  commit: string;
  date: string;
  /** The load average when it was recorded: timings from a busy machine mean little. */
  load: number;
}

export interface Cost {
  written: number;
  read: number;
}

export interface Rows extends CoverRows, FixRows {
  trials: {
    set: SetName;
    task: string;
    way: WayName;
    model: string;
    attemptLimit: number;
    capSeconds: number;
    /** Trials that shared the server. */
    jobs: number;
    passed: boolean;
    /** `capped`, or how the way says it ended. */
    status: string;
    attempts?: number;
    seconds: number;
    /** It passed the task's tests, and failed those that were held back. */
    wrong?: boolean;
    /** On Ollama. `read` counts a prompt each time that it is sent; `uncached` only what follows the last one's text. */
    tokens?: Cost & { uncached: number };
  };
  prompts: {
    set: SetName;
    task: string;
    way: WayName;
    tokenizer: string;
    tokens: number;
    /** How many of the library's definitions its own answer uses, and those that the prompt lacks. */
    uses: number;
    missing: string[];
  };
  tokens: Cost & {
    task: string;
    way: WayName;
    tokenizer: string;
    /** lex's estimate of `read` plus `written`. */
    estimated: number;
    /** Of lex: the prompt, by part. */
    parts?: Record<string, number>;
  };
  planner: Cost & { task: string; way: "lex" | "pasted" | "itself"; turns: number; tokenizer: string };
  overhead: { name: string; program: string; runs: number; seconds: number; megabytes: number };
  scale: Rows["overhead"];
  replies: { language: string; definitions: number; replies: number; refused: number; damaged: number };
  sweeps: {
    migration: string;
    way: string;
    model: string;
    capSeconds: number;
    seconds: number;
    found: number;
    /** None count if the tests then fail. */
    done: number;
    /** These three are of `lex sweep` alone. */
    status?: string;
    calls?: number;
    planner?: { lex: number; audit: number; itself: number };
  };
}

export type Part = keyof Rows;
export type Row<P extends Part> = Rows[P] & Stamp;

async function stampNow(): Promise<Stamp> {
  const git = (...args: string[]): Promise<string> =>
    outputOf(["git", ...args], { cwd: PROJECT_ROOT }).catch(() => "");
  const changed = await git("--no-optional-locks", "status", "--porcelain", "src", "assets");
  return {
    hardware: describeHardware(await detectHardware(Deno.env.toObject())),
    commit: ((await git("rev-parse", "--short", "HEAD")).trim() || VERSION) + (changed ? "+" : ""),
    date: new Date().toISOString().slice(0, 10),
    load: Math.round(loadavg()[0]! * 10) / 10,
  };
}

/** A folder with one JSON file for each part. Each row is saved as it comes, so a part can stop at any time. */
export class Results {
  constructor(private readonly folder: string) {}

  #path(part: Part): string {
    return join(this.folder, `${part}.json`);
  }

  async rows<P extends Part>(part: P): Promise<Row<P>[]> {
    const text = await ifExists(Deno.readTextFile(this.#path(part)));
    return text ? JSON.parse(text).rows : [];
  }

  async has<P extends Part>(part: P, key: Partial<Rows[P]>): Promise<boolean> {
    return (await this.rows(part)).some((row) => matches(row, key));
  }

  /** Adds a row, in place of any with this key. */
  async put<P extends Part, K extends keyof Rows[P]>(
    part: P,
    key: Pick<Rows[P], K>,
    values: Omit<Rows[P], K>,
  ): Promise<void> {
    const added = { ...key, ...values, ...await stampNow() };
    using _held = await lock(join(tmpdir(), `lex-bench-${hashOf(resolve(this.folder)).slice(0, 16)}.lock`));
    const rows = [...(await this.rows(part)).filter((row) => !matches(row, key)), added];
    const lines = rows.map((row) => JSON.stringify(row)).join(",\n");
    await writeAtomically(this.#path(part), `{"version": 1, "rows": [\n${lines}\n]}\n`);
  }
}

const matches = (row: object, key: object): boolean =>
  Object.entries(key).every(([name, value]) => Reflect.get(row, name) === value);
