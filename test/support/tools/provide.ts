import { delimiter, dirname, join } from "node:path";
import { ifExists, writeAtomically } from "../../../src/core/files.ts";
import { shellQuote } from "../../../src/core/platform.ts";
import { runProcess, shellArgv } from "../../../src/core/process.ts";
import { toolEnvironment } from "./environment.ts";
import { INSTALLED } from "./install.ts";
import { type Tool, TOOL_TABLE } from "./table.ts";

const PROBE_TIMEOUT_MS = 120_000;

/** First on PATH, so that what is installed hides a program of the machine that does not work. */
const BIN = join(INSTALLED, "bin");
const folders = [BIN, ...Deno.env.get("PATH")!.split(delimiter), dirname(Deno.execPath())];
Deno.env.set("PATH", [...new Set(folders)].join(delimiter));

async function works(probe: string): Promise<boolean> {
  const home = await Deno.makeTempDir({ prefix: "lex-probe-" });
  const options = { env: toolEnvironment(home), cwd: home, timeoutMs: PROBE_TIMEOUT_MS };
  const { code } = await runProcess(shellArgv(probe), options);
  // Go leaves a process behind, which may still be writing there.
  await Deno.remove(home, { recursive: true }).catch(() => {});
  return code === 0;
}

/** Only the program goes on PATH, and not the Python or shell that its package may bring. */
async function putInBin(program: string, folder: string, { runsSiblings }: Tool): Promise<void> {
  const path = runsSiblings ? `PATH=${shellQuote(folder)}:"$PATH" ` : "";
  // Not a symbolic link: some programs look for their files beside the path that they were called by.
  const script = `#!/bin/sh\n${path}exec ${shellQuote(join(folder, program))} "$@"\n`;
  const file = join(BIN, program);
  if (await ifExists(Deno.readTextFile(file)) !== script) await writeAtomically(file, script, 0o755);
}

async function findOrInstall(program: string): Promise<boolean> {
  const tool = TOOL_TABLE[program] ?? {};
  const { from, after = [], always, probe = `${program} --version` } = tool;
  if (!from || Deno.build.os === "windows") return await works(probe);
  if (!(await Promise.all(after.map(provide))).every(Boolean)) return false;
  if (!always && await works(probe)) return true;
  const folder = await from();
  if (folder === undefined) return false;
  await putInBin(program, folder, tool);
  return await works(probe);
}

const provided = new Map<string, Promise<boolean>>();

/** Whether a program on PATH works, after installing it if it did not and the table says how. */
export function provide(program: string): Promise<boolean> {
  if (!provided.has(program)) provided.set(program, findOrInstall(program));
  return provided.get(program)!;
}

// lex itself looks for this one, in any test that runs a command.
if (Deno.build.os === "linux") await provide("bwrap");
