import type { Env, Os } from "../core/platform.ts";
import { findProgram, runProcess } from "../core/process.ts";
import { isAbsolute } from "node:path";

const QUERY_MS = 10_000;

/** The questions that can be put to the operating system. Each gives nothing when it fails or takes too long. */
export interface System {
  os: Os;
  arch: typeof Deno.build.arch;
  cores: number;
  /** The RAM that the system has for programs, which is a little less than is installed. */
  usableBytes: number;
  run(argv: string[]): Promise<string | undefined>;
  read(path: string): Promise<string | undefined>;
  list(folder: string): Promise<string[]>;
}

/** A sleeping card or a dead network disk can block even a read. */
export async function inTime<T>(query: Promise<T>): Promise<T | undefined> {
  const late = Promise.withResolvers<undefined>();
  const timer = setTimeout(() => late.resolve(undefined), QUERY_MS);
  try {
    return await Promise.race([query.catch(() => undefined), late.promise]);
  } finally {
    clearTimeout(timer);
  }
}

export const nativeSystem = (env: Env): System => ({
  os: Deno.build.os,
  arch: Deno.build.arch,
  cores: navigator.hardwareConcurrency,
  usableBytes: Deno.systemMemoryInfo().total,
  async run([name = "", ...args]) {
    const program = isAbsolute(name) ? name : await findProgram(name, env);
    if (!program) return undefined;
    const result = await inTime(runProcess([program, ...args], { env, timeoutMs: QUERY_MS }));
    return result?.code === 0 ? result.stdout : undefined;
  },
  read: (path) => inTime(Deno.readTextFile(path)),
  list: async (folder) => await inTime(Array.fromAsync(Deno.readDir(folder), ({ name }) => name)) ?? [],
});
