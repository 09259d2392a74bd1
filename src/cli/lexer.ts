import type { Env } from "../core/platform.ts";
import { write } from "./output.ts";

/** The programs that this call has already been handed to: any of them may be this one, or another copy. */
const TRIED = "LEX_LEXERS_TRIED";
const NOT_FOUND = 127;

const isGrammarFile = (arg: string): boolean => /\.(l|ll|lex)$/.test(arg);
const asksForStdout = (arg: string): boolean => /^(-[a-zA-Z]*t[a-zA-Z]*|--stdout)$/.test(arg);

/** True for `lex < scan.l`. A pipe does not count: agents and scripts start lex with one that never closes. */
export function isReadingFile(): boolean {
  try {
    const { isFile, size } = Deno.statSync("/dev/stdin");
    return isFile && size > 0;
  } catch {
    return false;
  }
}

/** Whether the caller means the lexer generator. make runs `lex -t scan.l > scan.c`, and keeps what comes out. */
export function isLexerCall(args: readonly string[], readsFile: () => boolean): boolean {
  const [first] = args;
  if (first === undefined) return readsFile();
  if (first === "--json") return false;
  return first.startsWith("-")
    ? args.some((arg) => isGrammarFile(arg) || asksForStdout(arg))
    : isGrammarFile(first);
}

/** Runs the next `lex` or `flex` on PATH in this one's place, and returns its exit code. */
export async function handOver(args: readonly string[], env: Env): Promise<number> {
  const { programsOnPath, runAttached } = await import("../core/process.ts");
  const tried = env[TRIED]?.split("\n") ?? [];
  const next = [...await programsOnPath("lex", env), ...await programsOnPath("flex", env)]
    .find((program) => !tried.includes(program));
  if (next) {
    return await runAttached([next, ...args], { env: { ...env, [TRIED]: [...tried, next].join("\n") } });
  }
  write(
    Deno.stderr,
    "lex: This looks like a call to the lexer generator, and the only lex on PATH is local-executor\n" +
      "Install flex, and delete any empty .c file that make has just written. For local-executor, see `lex --help`.\n",
  );
  return NOT_FOUND;
}
