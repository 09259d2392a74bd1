import { resolve } from "node:path";
import { invalid } from "../../src/core/errors.ts";
import { fenced } from "../../src/core/text.ts";
import { fenceLanguage } from "../../src/syntax/languages/registry.ts";
import { runProcess } from "../../src/core/process.ts";
import { type Receipt, receiptText } from "../../src/run/receipt/receipt.ts";
import { LEX_ARGV } from "../../test/support/project.ts";
import type { Task } from "../sets/task.ts";
import { TEST_TIMEOUT_SECONDS } from "../workshop.ts";
import type { Trial, Way } from "./way.ts";

export const packetFor = ({ path, symbol, test, holdout, goal }: Task): string =>
  `---\nfiles: ${path}#${symbol}\ntest: ${test}\n${holdout ? `holdout: ${holdout}\n` : ""}---\n${goal}\n`;

/** Runs one command of lex on the model. */
export async function receiptFrom(
  { project, model, signal }: Pick<Trial, "project" | "model" | "signal">,
  [command, ...args]: string[],
  input?: string,
  program = LEX_ARGV,
): Promise<Receipt> {
  const argv = [
    ...program,
    command!,
    "--json",
    "--server",
    model.endpoint.url,
    "--model",
    model.name,
    ...args,
  ];
  const { stdout, output } = await runProcess(argv, { cwd: project.root, env: project.env, input, signal });
  signal.throwIfAborted();
  const receipt: Receipt | null = await new Response(stdout).json().catch(() => null);
  // A server that is down says nothing about the model, so it must not be counted as a failed task.
  if (!receipt?.run || receipt.status === "server_error") throw new Error(`lex could not run:\n${output}`);
  return receipt;
}

const lexRunBy = (program: () => string[]): Way => ({
  prepare: () => Promise.resolve(program()),
  // A docstring that a reply omits stays, so lex does not ask for it.
  rightReply: ({ path, right }) =>
    fenced(right.replace(/(?<=^def [^"]*:\n) +r?"""[^]*?"""\n/, ""), `${fenceLanguage(path)} path=${path}`),
  async solve(trial) {
    const packet = packetFor(trial.task).replace("\n", `\ntest_timeout: ${TEST_TIMEOUT_SECONDS}\n`);
    const receipt = await receiptFrom(
      trial,
      ["exec", "-", "--apply", "--attempts", `${trial.attempts}`],
      packet,
      program(),
    );
    return { status: receipt.status, attempts: receipt.attempts, receipt: receiptText(receipt, true) };
  },
});

export const lex = lexRunBy(() => LEX_ARGV);

/** Another version of lex, to compare with. */
export const baseline = lexRunBy(() => {
  const checkout = Deno.env.get("LEX_BASELINE");
  if (!checkout) {
    throw invalid("The baseline way needs another version of lex", "Set LEX_BASELINE to its checkout.");
  }
  const inside = (path: string): string => resolve(checkout, path);
  return [Deno.execPath(), "run", "-A", "--quiet", "--config", inside("deno.json"), inside("src/main.ts")];
});
