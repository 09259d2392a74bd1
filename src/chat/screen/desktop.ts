import { Buffer } from "node:buffer";
import type { Terminal } from "@earendil-works/pi-tui";
import { invalid } from "../../core/errors.ts";
import { ifExists } from "../../core/files.ts";
import type { Job } from "../../core/job.ts";
import { type Env, shellQuote } from "../../core/platform.ts";
import { runAttached, runProcess, shellArgv } from "../../core/process.ts";
import { decodeDocument } from "../../core/text.ts";

function clipboardProgram(env: Env): string[] | undefined {
  if (Deno.build.os === "darwin") return ["pbcopy"];
  // These stay behind to serve the clipboard, so they get a session of their own.
  if (env.WAYLAND_DISPLAY) return ["setsid", "--wait", "wl-copy"];
  if (env.DISPLAY) return ["setsid", "--wait", "xclip", "-selection", "clipboard"];
}

/** Asks the terminal, which works over SSH too, and the desktop, for the terminals that ignore the request. */
export async function copyToClipboard(text: string, terminal: Terminal, env: Env): Promise<void> {
  terminal.write(`\x1b]52;c;${Buffer.from(text).toString("base64")}\x07`);
  const argv = clipboardProgram(env);
  if (argv) await runProcess(argv, { env, input: text, timeoutMs: 5000 });
}

/** `draft` as the user's own editor leaves it. The screen must have given up the terminal. */
export async function editOutside(draft: string, { env, root }: Job): Promise<string> {
  const editor = env.VISUAL || env.EDITOR || (Deno.build.os === "windows" ? "notepad" : "vi");
  const file = await Deno.makeTempFile({ prefix: "lex-message-", suffix: ".md" });
  try {
    await Deno.writeTextFile(file, draft);
    const code = await runAttached(shellArgv(`${editor} ${shellQuote(file)}`), { env, cwd: root });
    if (code !== 0) {
      throw invalid(`${editor} ended with code ${code}`, "The draft is unchanged. $EDITOR names the editor.");
    }
    return decodeDocument(await Deno.readFile(file)).trimEnd();
  } finally {
    await ifExists(Deno.remove(file));
  }
}
