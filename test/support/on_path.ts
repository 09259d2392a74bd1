import { join } from "node:path";
import { shellQuote } from "../../src/core/platform.ts";
import { LEX_ARGV, type Project } from "./project.ts";

/** Puts the program under test first on the project's PATH, under both of its names. */
export async function putOnPath(project: Project, folderName = "bin"): Promise<void> {
  const folder = join(project.folder, folderName);
  await Deno.mkdir(folder);
  const script = `#!/bin/sh\nexec ${LEX_ARGV.map((word) => shellQuote(word)).join(" ")} "$@"\n`;
  for (const name of ["lex", "local-executor"]) {
    await Deno.writeTextFile(join(folder, name), script, { mode: 0o755 });
  }
  project.env.PATH = `${folder}:${project.env.PATH}`;
}
