import { invalid, toLexError } from "../core/errors.ts";
import { didYouMean } from "../core/nearest.ts";
import type { Env } from "../core/platform.ts";
import { VERSION } from "../core/runtime.ts";
import { EXIT_CODES } from "../core/status.ts";
import { printable, printableJson } from "../core/text.ts";
import { commandNamed, COMMANDS } from "./command_table.ts";
import type { Context, Result } from "./context.ts";
import { interruption } from "./interruption.ts";
import { overview, welcome } from "./overview.ts";
import { write } from "./output.ts";
import { Progress } from "./progress.ts";

function refuseUnknown(name: string): never {
  const hint = didYouMean(name, COMMANDS.map((command) => command.name), (meant) => `\`lex ${meant}\``);
  throw invalid(`Unknown command "${name}"`, `${hint}\`lex --help\` lists every command.`);
}

async function dispatch(args: readonly string[], context: Context): Promise<void> {
  const [name, ...rest] = args[0] === "--json" ? args.slice(1) : args;
  if (name === "--version" || name === "-V") {
    return context.finish({ json: { version: VERSION }, text: VERSION });
  }
  if (name === undefined) return context.finish(await welcome(context));
  if (name === "help" && rest[0] && !rest[0].startsWith("-")) return dispatch([...rest, "--help"], context);
  if (["help", "--help", "-h"].includes(name)) return context.finish(overview());
  const { runCommand } = await import("./run_command.ts");
  await runCommand(commandNamed(name) ?? refuseUnknown(name), rest, context);
}

/** Runs one command line and returns its exit code. Only here does an error become text and a code. */
export async function runCli(args: readonly string[], env: Env): Promise<number> {
  const json = args.slice(0, args.includes("--") ? args.indexOf("--") : undefined).includes("--json");
  const progress = new Progress(Deno.stderr.isTerminal() && env.TERM !== "dumb");
  const signal = interruption();
  const emit: Context["emit"] = (event) => progress.show(event);
  const byPerson = Deno.stdout.isTerminal();
  let exitCode = 0;
  const context: Context = {
    env,
    json,
    interactive: !json && Deno.stdin.isTerminal() && Deno.stderr.isTerminal(),
    byPerson,
    signal,
    emit,
    async job(root, flags) {
      const { openJob } = await import("../run/open_job.ts");
      return { ...await openJob({ cwd: Deno.cwd(), root, flags, env, signal, emit }), byPerson };
    },
    finish(result: Result) {
      progress.clear();
      exitCode = result.exitCode ?? 0;
      if (json) write(Deno.stdout, `${printableJson(result.json)}\n`);
      else if (typeof result.text !== "string") write(Deno.stdout, result.text);
      else if (result.text) write(Deno.stdout, `${printable(result.text).trimEnd()}\n`);
    },
  };
  try {
    await dispatch(args, context);
    return exitCode;
  } catch (error) {
    const { status, message, fix } = toLexError(error);
    progress.clear();
    if (json) context.finish({ json: { status, message, fix }, text: "" });
    else write(Deno.stderr, printable(`lex: ${message}\n${fix}\n`));
    if (env.LEX_DEBUG && error instanceof Error) write(Deno.stderr, `${error.stack}\n`);
    return EXIT_CODES[status];
  }
}
