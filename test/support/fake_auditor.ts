import { delimiter, join } from "node:path";
import { runProcess } from "../../src/core/process.ts";
import type { Project } from "./project.ts";

/** Puts a program on the project's PATH that records how it was called, prints `stdout`, and then runs `then`. */
export async function fakeAuditor(project: Project, command: string, stdout: string, then = "") {
  const folder = join(project.folder, "auditor");
  await Deno.mkdir(folder, { recursive: true });
  await Deno.writeTextFile(join(folder, "stdout"), stdout);
  const script =
    `#!/bin/sh\nhere=\${0%/*}\necho "$@" >"$here/args"\npwd >"$here/cwd"\ncat >"$here/stdin"\ncat "$here/stdout"\n${then}\n`;
  // Written by a child: a file that this process had open while another test forked would be "busy" to run.
  await runProcess(["sh", "-c", 'cat >"$0" && chmod +x "$0"', join(folder, command)], {
    env: project.env,
    input: script,
  });
  project.env.PATH = folder + delimiter + project.env.PATH;
  const read = (name: string) => Deno.readTextFile(join(folder, name));
  return {
    call: async () => ({
      args: await read("args"),
      stdin: await read("stdin"),
      cwd: (await read("cwd")).trim(),
    }),
  };
}
