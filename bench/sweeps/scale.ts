import { join } from "node:path";
import { LEX_ARGV, Project } from "../../test/support/project.ts";
import { median } from "../median.ts";
import { timed, type Timing } from "../parts/overhead.ts";
import type { Results } from "../results.ts";
import { makeVenv, outputOf, provided, say } from "../tools.ts";
import { commitAll } from "../workshop.ts";

const [FILES, SITES_EACH] = [1000, 10];
const AST_GREP_VERSION = "0.45.3";
export const AST_GREP_ALONE = `ast-grep ${AST_GREP_VERSION}`;

const moduleWith = (name: string, file: number): string =>
  `import lib\n` + Array.from({ length: SITES_EACH }, (_, site) => `

def step_${site}(items, limit=${file}):
    """Add up the items that are within the limit."""
    total = lib.${name}(items[${site}], limit)
    for item in items:
        if item <= limit:
            total += item
    return total
`).join("");

/** Times a replacement at 10,000 sites, with no tests, and checks each file afterwards. */
export async function measureScale(runs: number, results: Results, signal: AbortSignal): Promise<void> {
  const venv = await provided(
    `ast-grep-${AST_GREP_VERSION}`,
    (to) => makeVenv(to, `ast-grep-cli==${AST_GREP_VERSION}`),
  );
  const pathOf = (file: number): string => `src/${Math.floor(file / 50)}/m${file}.py`;
  const files = Array.from({ length: FILES }, (_, file) => file);
  await using project = await Project.create(
    Object.fromEntries(files.map((file) => [pathOf(file), moduleWith("old", file)])),
  );
  await commitAll(project);
  const [pattern, replace] = ["lib.old($A, $B)", "lib.new($A, $B)"];
  const commands = {
    [AST_GREP_ALONE]: [
      join(venv, "bin", "ast-grep"),
      "run",
      "-l",
      "python",
      "-p",
      pattern,
      "-r",
      replace,
      "-U",
    ],
    "`--pattern`": [...LEX_ARGV, "sweep", "--pattern", pattern, "--replace", replace, "--apply"],
    "`--find`": [...LEX_ARGV, "sweep", "--find", String.raw`lib\.old\(`, "--replace", "lib.new(", "--apply"],
  };
  const program = Deno.env.get("LEX_BIN") ? "the installed program" : "source";
  for (const [name, argv] of Object.entries(commands)) {
    const samples: Timing[] = [];
    while (samples.length < runs) {
      samples.push(await timed(project, argv, signal));
      for (const file of files) {
        if (await project.read(pathOf(file)) !== moduleWith("new", file)) {
          throw new Error(`${name} left ${pathOf(file)} wrong`);
        }
      }
      await outputOf(["git", "checkout", "-q", "--", "."], { cwd: project.root, env: project.env });
    }
    const seconds = Number(median(samples.map(([seconds]) => seconds)).toFixed(2));
    const megabytes = Math.round(Math.max(...samples.map(([, megabytes]) => megabytes)));
    await results.put("scale", { name, program }, { runs, seconds, megabytes });
    say(`${name}: ${seconds} s, ${megabytes} MB`);
  }
}
