import { join } from "node:path";
import { TurnEdits } from "../../run/apply/turn_edits.ts";
import { invalid, LexError } from "../../core/errors.ts";
import { ifExists } from "../../core/files.ts";
import { clip, decodeDocument, fenced } from "../../core/text.ts";
import { patchText } from "../../text/patch.ts";
import { PathGuard } from "../../workspace/guard.ts";
import { listFiles } from "../../workspace/list.ts";
import { readFile } from "../../workspace/read.ts";
import { type Command, confirm } from "./command.ts";

const FILE = "AGENTS.md";
const MAX_LISTED = 120;
const TELLING =
  /^(readme(\.\w+)?|package\.json|deno\.jsonc?|pyproject\.toml|cargo\.toml|go\.mod|makefile|justfile|gemfile|pom\.xml|build\.gradle(\.kts)?|cmakelists\.txt)$/i;
const INSTRUCTIONS =
  `Write ${FILE}, a guide to this repository for coding agents, in under 40 lines of Markdown: ` +
  "what the project is, its layout, the commands that build and test it, and its conventions. " +
  "State only what the material shows. Reply with the guide alone.";

/** The files near the root, and the text of those that say what a project is and how it is built. */
async function survey(guard: PathGuard, maxChars: number): Promise<string> {
  const paths = await Array.fromAsync(listFiles(guard, (folder) => folder.split("/").length <= 3));
  const telling = paths.filter((path) => TELLING.test(path));
  const listed = paths.toSorted((a, b) => a.split("/").length - b.split("/").length).slice(0, MAX_LISTED);
  const parts = [`Files:\n${clip(listed.join("\n"), maxChars / 2)}`];
  for (const path of telling) {
    const text = decodeDocument(await readFile(guard.root, path) ?? new Uint8Array());
    parts.push(`${path}:\n${fenced(text.slice(0, maxChars / telling.length))}`);
  }
  return parts.join("\n\n");
}

export const INIT_COMMAND: Command = {
  name: "init",
  summary: `Write an ${FILE} for this repository`,
  async run(call) {
    const { session, signal } = call;
    const { job, conversation } = session;
    if (await ifExists(Deno.lstat(join(job.root, FILE)))) {
      throw invalid(`${FILE} exists already`, "Ask for the change that you want in it, or remove it first.");
    }
    const { contextTokens } = await conversation.currentModel();
    const material = await survey(await PathGuard.open(job.root), Math.min(contextTokens, 12_000));
    const maxOutputTokens = Math.min(1000, Math.floor(contextTokens / 4));
    const reply = await conversation.complete(INSTRUCTIONS, material, { maxOutputTokens }, signal);
    const guide = reply.trim().replace(/^```(?:markdown|md)?\n([^]*)\n```$/, "$1");
    if (!guide) {
      throw new LexError("no_code", "The model wrote nothing", "Try again, or choose another model.");
    }
    const changes = [{ path: FILE, before: null, after: new TextEncoder().encode(`${guide}\n`) }];
    if (!await confirm(call, `Write ${FILE}?`, patchText(changes))) {
      return session.notice("Nothing was written.");
    }
    using edits = new TurnEdits({ ...job, signal }, `Write ${FILE}`);
    await edits.write(changes);
    session.noteEdits([...session.state.runs, edits.run!.id]);
    session.notice(`Wrote ${FILE}.`);
  },
};
