import { fileURLToPath } from "node:url";
import manifest from "../../deno.json" with { type: "json" };
import { write } from "../../src/cli/output.ts";
import { invalid, messageOf, toLexError } from "../../src/core/errors.ts";
import type { Env } from "../../src/core/platform.ts";
import { runProcess } from "../../src/core/process.ts";

export const ROOT: string = fileURLToPath(new URL("../..", import.meta.url));

/** `lex` belongs to the lexer generator too, so files and packages have the long name. */
export const PROGRAM = "local-executor";

export const DESCRIPTION = "Hand coding tasks to a local model and get back a verified change";

export interface Release {
  version: string;
  license: string;
  /** Its releases are at `<repository>/releases`. */
  repository?: string;
}

/** Only a workflow knows where the project lives, so that a fork or a move needs no edit. */
export function releaseIn({ GITHUB_SERVER_URL: server, GITHUB_REPOSITORY: name }: Env): Release {
  const { version, license } = manifest;
  return { version, license, repository: server && name ? `${server}/${name}` : undefined };
}

export const say = (line: string): void => write(Deno.stdout, `${line}\n`);

/** Runs a step of the build, and throws with its output if it fails. */
export async function runStep(
  argv: readonly string[],
  { cwd = ROOT, env = {}, fix = "Mend that, then run it again." }: { cwd?: string; env?: Env; fix?: string } =
    {},
): Promise<{ stdout: string; output: string }> {
  const result = await runProcess(argv, {
    cwd,
    env: { ...Deno.env.toObject(), NO_COLOR: "1", ...env },
    maxOutputBytes: 64 * 1024 * 1024,
  });
  if (result.code !== 0) throw invalid(`${argv.slice(0, 2).join(" ")} failed:\n${result.output.trim()}`, fix);
  return result;
}

/** Runs a script's body. A failure ends it with cause and fix, and no stack trace. */
export async function runScript(usage: string, body: () => Promise<void>): Promise<void> {
  if (Deno.args.includes("--help")) return say(`Usage: ${usage}`);
  try {
    await body();
  } catch (error) {
    const misused = String((error as { code?: string }).code).startsWith("ERR_PARSE_ARGS");
    const { message, fix } = misused ? invalid(messageOf(error), `Usage: ${usage}`) : toLexError(error);
    write(Deno.stderr, `${message}\n${fix}\n`);
    Deno.exitCode = 1;
  }
}

/** A temporary folder that goes when its scope ends. */
export async function scratchFolder(parent?: string): Promise<{ path: string } & AsyncDisposable> {
  if (parent) await Deno.mkdir(parent, { recursive: true });
  const path = await Deno.makeTempDir({ dir: parent, prefix: ".lex-build-" });
  return { path, [Symbol.asyncDispose]: () => Deno.remove(path, { recursive: true }) };
}
