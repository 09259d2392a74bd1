import { invalid } from "../../core/errors.ts";
import type { Job } from "../../core/job.ts";
import { findProgram, type ProcessResult, runProcess } from "../../core/process.ts";
import type { ToolResult } from "../tools/tool.ts";

/** Not `config`, `submodule`, `bisect` and the like, whose arguments name programs to run. */
const SUBCOMMANDS = new Set([
  ...["add", "commit", "restore", "reset", "mv", "rm", "stash"],
  ...["init", "branch", "switch", "checkout", "tag"],
  ...["merge", "rebase", "cherry-pick", "revert", "fetch", "pull", "push", "status", "diff", "log"],
]);
const STARTS_A_PROGRAM = /^--(exe|upl|rece|templ)/;
const WORD = /&&|(?:[^\s"'\\;&|<>()$`]|'[^']*'|"[^"\\$`]*")+|(\S|\n)/g;
/** The model may have written a hook, and here it would run outside the sandbox. */
export const NO_HOOKS = [
  "-c",
  `core.hooksPath=${Deno.build.os === "windows" ? "NUL" : "/dev/null"}`,
  "-c",
  "core.fsmonitor=false",
];

/** The arguments of each command in `git … && git …`. No shell sees them, so nothing else may stand there. */
export function parseGitCommands(line: string): string[][] {
  const commands: string[][] = [[]];
  let plain = true;
  for (const [word, stray] of line.trim().matchAll(WORD)) {
    plain &&= stray === undefined;
    if (word === "&&") commands.push([]);
    else commands.at(-1)!.push(word.replace(/'([^']*)'|"([^"]*)"/g, "$1$2"));
  }
  if (!plain || commands.some(([program]) => program !== "git")) {
    throw invalid(
      "A git command that changes something must stand alone",
      "Send only `git ...`, with no pipes, variables or other programs.",
    );
  }
  for (const [, subcommand = "", ...rest] of commands) {
    const executes = rest.some((word) =>
      STARTS_A_PROGRAM.test(word) || (subcommand === "rebase" && /^-\w*x/.test(word))
    );
    if (executes || !SUBCOMMANDS.has(subcommand)) {
      throw invalid(`That use of git ${subcommand} is not open to you`, "Ask the user to run it.");
    }
  }
  return commands.map((words) => words.slice(1));
}

/** Runs approved git commands on the user's own repository, between two looks at its status. */
export async function runRealGit(job: Job, commands: readonly string[][]): Promise<ToolResult> {
  const program = await findProgram("git", job.env);
  if (!program) throw invalid("git is not installed", "Go on without it.");
  const git = (args: readonly string[]): Promise<ProcessResult> =>
    runProcess([program, ...NO_HOOKS, ...args], {
      cwd: job.root,
      env: { ...job.env, GIT_TERMINAL_PROMPT: "0", GIT_EDITOR: "true", GIT_SEQUENCE_EDITOR: "true" },
      timeoutMs: job.config.settings.command_timeout_seconds * 1000,
      signal: job.signal,
    });
  const status = async (when: string): Promise<string> =>
    `git status ${when}:\n${(await git(["status", "--short", "--branch"])).output.trimEnd()}`;
  const report = [await status("before")];
  let ok = true;
  for (const args of commands) {
    const { code, output } = await git(args);
    report.push(`git ${args[0]}: exit code ${code}\n${output}`.trimEnd());
    ok = code === 0;
    if (!ok) break;
  }
  return { ok, output: [...report, await status("after")].join("\n\n") };
}
