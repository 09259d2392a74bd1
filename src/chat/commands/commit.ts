import { posix } from "node:path";
import { NO_HOOKS } from "../../agent/shell/real_git.ts";
import { invalid, LexError } from "../../core/errors.ts";
import { findProgram, runProcess } from "../../core/process.ts";
import { clip, printable } from "../../core/text.ts";
import { patchText } from "../../text/patch.ts";
import { PathGuard } from "../../workspace/guard.ts";
import { readFile } from "../../workspace/read.ts";
import { mayHoldSecrets } from "../../workspace/secrets.ts";
import { type Command, confirm, type SlashCall } from "./command.ts";
import { changesOfRuns } from "./edits.ts";

const INSTRUCTIONS =
  "Write the git commit message for this diff: one line in the imperative, under 70 characters. " +
  "Reply with the message alone.";
const DIFF = ["diff", "--no-color", "--no-ext-diff", "--no-textconv", "--no-renames"];
const STAGED = [...DIFF, "--cached"];
/** Few enough for any command line. */
const MAX_FILES_SHOWN = 100;

async function git({ session: { job }, signal }: SlashCall, args: string[], input?: string): Promise<string> {
  const program = await findProgram("git", job.env);
  if (!program) throw invalid("git is not installed", "Install it, or commit another way.");
  const argv = [program, "--literal-pathspecs", ...NO_HOOKS, ...args];
  const { code, stdout, output } = await runProcess(argv, { cwd: job.root, env: job.env, signal, input });
  if (code !== 0) {
    throw invalid(`git ${args[0]} failed: ${clip(output.trim(), 600)}`, "Nothing was committed.");
  }
  return stdout;
}

async function draftMessage(call: SlashCall, paths: readonly string[]): Promise<string> {
  const { conversation, job } = call.session;
  const guard = await PathGuard.open(job.root);
  // By name, since a diff also shows the secrets that the file no longer holds.
  const visible = paths.filter((path) => !guard.hides(path) && !mayHoldSecrets(posix.basename(path)))
    .slice(0, MAX_FILES_SHOWN);
  if (visible.length === 0) {
    throw invalid("The staged files are all kept from the model", "Give the message: /commit MESSAGE.");
  }
  const { contextTokens } = await conversation.currentModel();
  const diff = clip(await git(call, [...STAGED, "--", ...visible]), contextTokens);
  const reply = await conversation.complete(INSTRUCTIONS, diff, { maxOutputTokens: 100 }, call.signal);
  const line = reply.split("\n").find((line) => line.trim() && !line.startsWith("```"));
  if (!line) throw new LexError("no_code", "The model wrote no message", "Give one: /commit MESSAGE.");
  return printable(line.trim().replace(/^(["'`])(.+)\1$/, "$2"));
}

/** The message as the user leaves it, or undefined when they back out. */
async function reviewed(call: SlashCall, message: string, summary: string): Promise<string | undefined> {
  const { front, yolo } = call.session;
  if (!front.ask || yolo) return await confirm(call, `Commit "${message}"?`, summary) ? message : undefined;
  front.show({ type: "diff", title: "Staged", diff: summary });
  return (await front.ask.form("Commit", [{ label: "Message", value: message }], call.signal))?.[0];
}

/** Offers to stage the files that the chat changed and git does not have yet, and shows all that is in them. */
async function offerToStage(call: SlashCall): Promise<void> {
  const { session } = call;
  // With nobody to ask, what is staged is committed as it is.
  if (!session.front.ask) return;
  const changed = await changesOfRuns(session, session.state.runs);
  if (changed.length === 0) return;
  const listed = (...which: string[]): Promise<string[]> =>
    git(call, ["ls-files", "-z", "--exclude-standard", ...which]).then((names) =>
      changed.map(({ path }) => path).filter((path) => `\0${names}`.includes(`\0${path}\0`))
    );
  const [modified, untracked] = [await listed("--modified"), await listed("--others")];
  if (modified.length + untracked.length === 0) return;
  const added = await Array.fromAsync(
    untracked,
    async (path) => ({ path, before: null, after: await readFile(session.job.root, path) }),
  );
  const diff = (modified.length > 0 ? await git(call, [...DIFF, "--", ...modified]) : "") + patchText(added);
  if (await confirm(call, "Stage what this chat changed?", diff)) {
    await git(
      call,
      ["add", "--pathspec-from-file=-", "--pathspec-file-nul"],
      [...modified, ...untracked].join("\0"),
    );
  }
  call.signal.throwIfAborted();
}

export const COMMIT_COMMAND: Command = {
  name: "commit",
  usage: "[MESSAGE]",
  summary: "Stage this chat's edits, and commit without hooks",
  arguments: () => [],
  async run(call) {
    await offerToStage(call);
    const tree = await git(call, ["write-tree"]);
    const paths = (await git(call, [...STAGED, "--name-only", "-z"])).split("\0").filter(Boolean);
    if (paths.length === 0) throw invalid("Nothing is staged", "Stage the change with `git add` first.");
    const message = call.argument ||
      await reviewed(call, await draftMessage(call, paths), await git(call, [...STAGED, "--stat"]));
    if (!message) return call.session.notice("Nothing was committed.");
    if (await git(call, ["write-tree"]) !== tree) {
      throw new LexError("drifted", "What is staged changed meanwhile", "Run /commit again.");
    }
    const output = await git(call, ["commit", "--no-verify", "--file=-"], message);
    call.session.notice(`Committed ${output.split("\n")[0]}`);
  },
};
