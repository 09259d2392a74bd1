import { posix, win32 } from "node:path";
import { asOneCmdLine } from "./cmd_line.ts";
import { outputDecoder } from "./decode_output.ts";
import { memoryExceeded } from "./memory.ts";
import type { Env, Os } from "./platform.ts";
import { MIB } from "./units.ts";

/** Of a longer output, the first and last halves are kept. */
const MAX_OUTPUT_BYTES = 1024 * 1024;
/** A grandchild in its own session can hold the pipes open for ever; reading stops this long after the exit. */
const DRAIN_MS = 2000;

export interface ProcessOptions {
  cwd?: string;
  /** The whole environment: nothing is inherited. */
  env: Env;
  input?: string | Uint8Array;
  timeoutMs?: number;
  signal?: AbortSignal;
  maxOutputBytes?: number;
  /** For the program and all that it starts, together. Past that they are ended, and the output says why. */
  memoryMb?: number;
}

export interface ProcessResult {
  /** 127 when the program cannot start. */
  code: number;
  stdout: string;
  stderr: string;
  /** Both streams, in the order that they arrived. */
  output: string;
  timedOut: boolean;
  seconds: number;
}

export interface RunningProcess {
  /** Undefined when the program could not start. */
  pid: number | undefined;
  outputSoFar(): string;
  /** Ends the process and all that it started. */
  stop(): void;
  result: Promise<ProcessResult>;
}

class BoundedText {
  #head = "";
  #tail = "";
  #dropped = 0;
  constructor(readonly limit: number) {}

  add(text: string): void {
    const half = Math.floor(this.limit / 2);
    const room = Math.max(0, half - this.#head.length);
    this.#head += text.slice(0, room);
    this.#tail += text.slice(room);
    if (this.#tail.length > this.limit) this.#trim();
  }

  #trim(): void {
    const excess = Math.max(0, this.#tail.length - Math.ceil(this.limit / 2));
    this.#dropped += excess;
    this.#tail = this.#tail.slice(excess);
  }

  toString(): string {
    this.#trim();
    return this.#head + (this.#dropped > 0 ? `\n[… ${this.#dropped} characters left out …]\n` : "") +
      this.#tail;
  }
}

/** Ends a process that was started as the leader of its group, and everything under it. */
export function killTree(pid: number): void {
  try {
    if (Deno.build.os !== "windows") Deno.kill(-pid, "SIGKILL");
    else new Deno.Command("taskkill", { args: ["/T", "/F", "/PID", String(pid)] }).outputSync();
  } catch {
    // Already gone.
  }
}

export function definedOnly(env: Env): Record<string, string> {
  return Object.fromEntries(
    Object.entries(env).filter((entry): entry is [string, string] => entry[1] !== undefined),
  );
}

const outOfMemory = (limitMb: number): string =>
  `\nError: out of memory. lex stopped this command for using over ${limitMb} MB (test_memory_mb).\n`;

/** The one way that lex runs a program: bounded output, a time limit, and no process left behind. */
export function startProcess(argv: readonly string[], options: ProcessOptions): RunningProcess {
  const startedAt = performance.now();
  let child: Deno.ChildProcess;
  try {
    child = new Deno.Command(argv[0]!, {
      args: argv.slice(1),
      cwd: options.cwd,
      env: definedOnly(options.env),
      clearEnv: true,
      stdin: options.input === undefined ? "null" : "piped",
      stdout: "piped",
      stderr: "piped",
      detached: Deno.build.os !== "windows",
      windowsRawArguments: /(^|\\)cmd(\.exe)?$/i.test(argv[0]!),
    }).spawn();
  } catch (error) {
    const output = `${argv[0]}: ${(error as Error).message}\n`;
    const result = { code: 127, stdout: "", stderr: output, output, timedOut: false, seconds: 0 };
    return { pid: undefined, outputSoFar: () => output, stop: () => {}, result: Promise.resolve(result) };
  }

  const limit = options.maxOutputBytes ?? MAX_OUTPUT_BYTES;
  const [stdout, stderr, output] = [new BoundedText(limit), new BoundedText(limit), new BoundedText(limit)];
  const abandon = new AbortController();
  const collect = (stream: ReadableStream<Uint8Array<ArrayBuffer>>, into: BoundedText): Promise<void> => {
    const write = (text: string): void => [into, output].forEach((sink) => sink.add(text));
    return stream.pipeThrough(outputDecoder()).pipeTo(new WritableStream({ write }), abandon)
      .catch(() => {});
  };
  const drained = Promise.all([collect(child.stdout, stdout), collect(child.stderr, stderr)]);
  // A program may exit without reading its input.
  if (options.input !== undefined) {
    new Response(options.input as BodyInit).body!.pipeTo(child.stdin).catch(() => {});
  }

  let timedOut = false;
  let exited = false;
  const stop = (): void => exited ? undefined : killTree(child.pid);
  const deadline = options.timeoutMs === undefined ? undefined : setTimeout(() => {
    timedOut = true;
    stop();
  }, Math.min(options.timeoutMs, 2 ** 31 - 1));
  options.signal?.addEventListener("abort", stop);
  if (options.signal?.aborted) stop();
  const watching = new AbortController();
  let lastWords = "";
  if (options.memoryMb !== undefined) {
    const { signal } = watching;
    const outputOf = async (argv: string[]): Promise<string> =>
      (await runProcess(argv, { env: options.env, signal })).stdout;
    memoryExceeded(child.pid, options.memoryMb * MIB, outputOf, signal).then(() => {
      lastWords = outOfMemory(options.memoryMb!);
      stop();
    }, () => {});
  }

  const result = child.status.then(async ({ code }): Promise<ProcessResult> => {
    const seconds = (performance.now() - startedAt) / 1000;
    clearTimeout(deadline);
    watching.abort();
    options.signal?.removeEventListener("abort", stop);
    if (Deno.build.os !== "windows") stop();
    exited = true;
    const patience = setTimeout(() => abandon.abort(), DRAIN_MS);
    await drained;
    clearTimeout(patience);
    for (const sink of [stderr, output]) sink.add(lastWords);
    return { code, stdout: `${stdout}`, stderr: `${stderr}`, output: `${output}`, timedOut, seconds };
  });
  return { pid: child.pid, outputSoFar: () => `${output}`, stop, result };
}

/** Runs a program to its end. Throws only when `signal` aborts. */
export async function runProcess(argv: readonly string[], options: ProcessOptions): Promise<ProcessResult> {
  const result = await startProcess(argv, options).result;
  options.signal?.throwIfAborted();
  return result;
}

/** Starts a program that outlives lex, with its output appended to `logPath` or else dropped. */
export async function startDetached(
  argv: readonly string[],
  options: { env: Env; cwd?: string; logPath?: string },
): Promise<number> {
  const [{ spawn }, fs] = await Promise.all([import("node:child_process"), import("node:fs")]);
  const log = options.logPath === undefined ? "ignore" : fs.openSync(options.logPath, "a");
  try {
    const child = spawn(argv[0]!, argv.slice(1), {
      cwd: options.cwd,
      env: definedOnly(options.env),
      detached: true,
      windowsHide: true,
      stdio: ["ignore", log, log],
    });
    await new Promise((resolve, reject) => child.once("spawn", resolve).once("error", reject));
    child.unref();
    return child.pid!;
  } finally {
    if (log !== "ignore") fs.closeSync(log);
  }
}

/**
 * Runs a program to its end in a console that has no window. On Windows a detached process has no console, so each
 * program that it starts would open a window; all that this one starts shares the hidden console.
 */
export async function runInHiddenConsole(argv: readonly string[]): Promise<void> {
  const { spawn } = await import("node:child_process");
  const child = spawn(argv[0]!, argv.slice(1), { windowsHide: true, stdio: "ignore" });
  await new Promise((resolve, reject) => child.once("exit", resolve).once("error", reject));
}

/** Hands the terminal to a program, such as an editor or sudo, and returns its exit code. */
export async function runAttached(
  argv: readonly string[],
  options: { env: Env; cwd?: string },
): Promise<number> {
  const { cwd, env } = options;
  const command = new Deno.Command(argv[0]!, {
    args: argv.slice(1),
    cwd,
    env: definedOnly(env),
    clearEnv: true,
  });
  return (await command.spawn().status).code;
}

/** The arguments that run a command in `sh`, or in `cmd` on Windows. */
export const shellArgv = (command: string, os: Os = Deno.build.os): string[] =>
  os === "windows" ? ["cmd.exe", "/d", "/s", "/c", `"${asOneCmdLine(command)}"`] : ["/bin/sh", "-c", command];

/** Every program of that name on PATH, in order. Relative entries are passed over: a repository could fill them. */
export async function programsOnPath(name: string, env: Env, os: Os = Deno.build.os): Promise<string[]> {
  const path = os === "windows" ? win32 : posix;
  const endings = os === "windows" ? (env.PATHEXT ?? ".EXE;.CMD;.BAT").toLowerCase().split(";") : [""];
  const suffixes = endings.includes(path.extname(name).toLowerCase()) ? [""] : endings;
  const found: string[] = [];
  for (const folder of new Set((env.PATH ?? "").split(path.delimiter).filter(path.isAbsolute))) {
    for (const suffix of suffixes) {
      const file = path.join(folder, name + suffix);
      // Windows cannot follow the links by which it starts a program from the Store.
      const info = await (os === "windows" ? Deno.lstat : Deno.stat)(file).catch(() => null);
      if (info && !info.isDirectory && (os === "windows" || (info.mode ?? 0) & 0o111)) found.push(file);
    }
  }
  return found;
}

export const findProgram = async (name: string, env: Env): Promise<string | undefined> =>
  (await programsOnPath(name, env))[0];
