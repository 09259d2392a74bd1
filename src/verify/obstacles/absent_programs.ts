import { isAbsolute, join } from "node:path";
import { words } from "../../candidate/paths.ts";
import type { Job } from "../../core/job.ts";
import { programsOnPath } from "../../core/process.ts";
import { RUNNERS } from "../runners/registry.ts";
import type { Step } from "../tests/reach.ts";

const BUILT_INTO_CMD = new Set(words(`
  assoc break call cd chdir cls color copy date del dir echo else endlocal erase exit for ftype goto if md mkdir mklink
  move path pause popd prompt pushd rd rem ren rename rmdir set setlocal shift start time title type ver verify vol
`));

/**
 * The programs that these steps call and that `cmd` will not find. It says so in the user's language, and with the
 * exit code of any other failure, so lex looks for them itself. Other systems' shells say it in English.
 */
export async function absentPrograms(
  { root, env }: Pick<Job, "root" | "env">,
  steps: readonly Step[],
): Promise<string[]> {
  if (Deno.build.os !== "windows") return [];
  const absent: string[] = [];
  for (const { words: [program = ""], cwd } of steps) {
    if (isAbsolute(program) || BUILT_INTO_CMD.has(program.toLowerCase())) continue;
    const own = RUNNERS.flatMap(({ programs }) => programs ? [join(root, cwd, programs)] : []);
    const folders = [join(root, cwd), ...own, env.PATH];
    if ((await programsOnPath(program, { ...env, PATH: folders.join(";") })).length === 0) {
      absent.push(program);
    }
  }
  return absent;
}
