import { join } from "node:path";
import { LEX_ARGV, Project } from "../../test/support/project.ts";
import { SCRIPTED_MODEL, ScriptedServer } from "../../test/support/scripted_server.ts";
import { median } from "../median.ts";
import type { Results } from "../results.ts";
import { outputOf, say } from "../tools.ts";
import { commitAll } from "../workshop.ts";

export const EMPTY_SCRIPT = "an empty Deno script";
export const SMALL = 50;
export const LARGE = 50_000;
const execName = (kind: string, files: number): string =>
  `\`exec\`, ${kind}, ${files.toLocaleString("en")} files`;

/** Deno cannot tell a child's peak memory. The figure is that of the largest process under it. */
const STOPWATCH = `
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=sys.stderr, check=True)
seconds = time.perf_counter() - start
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print([seconds, used.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6, used.ru_utime + used.ru_stime])
`;

export type Timing = [seconds: number, megabytes: number, processorSeconds: number];

export async function timed(
  { root: cwd, env }: Project,
  argv: string[],
  signal: AbortSignal,
): Promise<Timing> {
  return JSON.parse(await outputOf(["python3", "-c", STOPWATCH, ...argv], { cwd, env, signal }));
}

const PACKET = "---\nfiles: calc.py#add\ntest: grep -q 'a + b' calc.py\n---\nReturn the sum.\n";

async function repositoryOf(files: number, server: ScriptedServer): Promise<Project> {
  const project = await Project.create(
    { "calc.py": "def add(a, b):\n    return 0\n", "p.md": PACKET },
    server,
  );
  for (let index = 2; index < files; index++) {
    await project.write({ [`src/${Math.floor(index / 100)}/${index}.py`]: `VALUE = ${index}\n` });
  }
  await commitAll(project);
  project.env.LEX_MODEL = SCRIPTED_MODEL;
  return project;
}

/** Times lex with a model that answers at once and a `grep` as the test. */
export async function measureOverhead(
  { runs, sizes }: { runs: number; sizes: number[] },
  results: Results,
  signal: AbortSignal,
): Promise<void> {
  await using server = new ScriptedServer();
  server.otherwise = "```python path=calc.py\ndef add(a, b):\n    return a + b\n```\n";
  const program = Deno.env.get("LEX_BIN") ? "the installed program" : "source";
  const time = async (
    name: string,
    project: Project,
    argv: string[],
    count = runs,
  ): Promise<void> => {
    const samples: Timing[] = [];
    while (samples.length < count) samples.push(await timed(project, argv, signal));
    const seconds = Number(median(samples.map(([seconds]) => seconds)).toFixed(4));
    const megabytes = Math.round(Math.max(...samples.map(([, megabytes]) => megabytes)));
    await results.put("overhead", { name, program }, { runs: count, seconds, megabytes });
    say(`${name}: ${seconds} s, ${megabytes} MB`);
  };

  for (const files of sizes) {
    await using project = await repositoryOf(files, server);
    if (files === SMALL) {
      const empty = join(project.home, "empty.ts");
      await Deno.writeTextFile(empty, "");
      await time(EMPTY_SCRIPT, project, [Deno.execPath(), "run", empty]);
      for (const word of ["--version", "check"]) await time(`\`${word}\``, project, [...LEX_ARGV, word]);
    }
    for (const kind of ["overlay", "mirror"]) {
      await project.configure(`candidate: ${kind}\n`);
      const argv = [...LEX_ARGV, "exec", "p.md"];
      await time(`${execName(kind, files)}, first run`, project, argv, 1);
      await time(execName(kind, files), project, argv);
    }
  }
}
