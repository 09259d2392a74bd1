import { join } from "node:path";
import type { Job } from "../../core/job.ts";
import { homeFolder } from "../../core/platform.ts";
import { findProgram } from "../../core/process.ts";
import { managedServer } from "../../model/servers/managed_server.ts";
import { toolFolder } from "../footprint.ts";

const PROGRAM = Deno.build.os === "windows" ? "ollama.exe" : "ollama";
const MAC_APP = "Applications/Ollama.app/Contents/Resources";

async function firstFile(paths: (string | undefined)[]): Promise<string | undefined> {
  for (const path of paths) if (path && (await Deno.stat(path).catch(() => null))?.isFile) return path;
}

/** The program in an unpacked archive or a conda environment. */
export const programIn = (folder: string): Promise<string | undefined> =>
  firstFile(["bin", "", "Library/bin"].map((inner) => join(folder, inner, PROGRAM)));

/** An installed Ollama. The user's own comes first, since they keep it up to date. */
export async function locateOllama({ env, config: { folders } }: Job): Promise<string | undefined> {
  const home = homeFolder(env);
  const usual = Deno.build.os === "darwin"
    ? [`/${MAC_APP}`, home && join(home, MAC_APP), "/opt/homebrew/bin"]
    : Deno.build.os === "windows"
    ? [env.LOCALAPPDATA && join(env.LOCALAPPDATA, "Programs", "Ollama")]
    : [];
  return await firstFile([
    await findProgram("ollama", env),
    ...usual.map((folder) => folder && join(folder, PROGRAM)),
    await programIn(toolFolder(folders, "ollama")),
    (await managedServer(folders))?.program,
  ]);
}
