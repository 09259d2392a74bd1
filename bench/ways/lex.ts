import { fenced } from "../../src/core/text.ts";
import { fenceLanguage } from "../../src/syntax/languages/registry.ts";
import { runProcess } from "../../src/core/process.ts";
import { type Receipt, receiptText } from "../../src/run/receipt/receipt.ts";
import { LEX_ARGV } from "../../test/support/project.ts";
import type { Task } from "../sets/task.ts";
import { TEST_TIMEOUT_SECONDS } from "../workshop.ts";
import type { Way } from "./way.ts";

export const packetFor = ({ path, symbol, test, holdout, goal }: Task): string =>
  `---\nfiles: ${path}#${symbol}\ntest: ${test}\n${holdout ? `holdout: ${holdout}\n` : ""}---\n${goal}\n`;

export const lex: Way = {
  // A docstring that a reply omits stays, so lex does not ask for it.
  rightReply: ({ path, right }) =>
    fenced(right.replace(/(?<=^def [^"]*:\n) +r?"""[^]*?"""\n/, ""), `${fenceLanguage(path)} path=${path}`),
  async solve({ task, project, model, attempts, signal }) {
    const flags = ["--server", model.endpoint.url, "--model", model.name, "--attempts", String(attempts)];
    const { stdout, output } = await runProcess([...LEX_ARGV, "exec", "-", "--apply", "--json", ...flags], {
      cwd: project.root,
      env: project.env,
      input: packetFor(task).replace("\n", `\ntest_timeout: ${TEST_TIMEOUT_SECONDS}\n`),
      signal,
    });
    signal.throwIfAborted();
    const receipt: Receipt | null = await new Response(stdout).json().catch(() => null);
    // A server that is down says nothing about the model, so it must not be counted as a failed task.
    if (!receipt?.run || receipt.status === "server_error") throw new Error(`lex could not run:\n${output}`);
    return { status: receipt.status, attempts: receipt.attempts, receipt: receiptText(receipt, true) };
  },
};
