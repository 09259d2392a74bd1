import { invalid } from "../../src/core/errors.ts";
import { linesOfItem } from "../../src/verify/since_head.ts";
import type { Results } from "../results.ts";
import { say } from "../tools.ts";
import { sandboxed } from "../workshop.ts";
import { passingTests, testFileFor } from "./bare.ts";
import { outsideMutants } from "./mutants.ts";
import { openLibrary, type Subject } from "./subjects.ts";
import { writingOf } from "./write.ts";

export const RERUNS = 10;
/** A mutant that hangs is ended by its use of the processor, so that a busy machine kills no other. */
const LIMITS = "ulimit -t 5; export PYTHONDONTWRITEBYTECODE=1;";
const TIMEOUT_MS = 180_000;

type Texts = Record<string, string>;
type Passes = (files: Texts) => Promise<boolean>;

/** Lends `use` a way to run the library's own tests, or new ones, with some files replaced. */
async function withTests<T>(
  { library, path }: Subject,
  withOwnTests: boolean,
  signal: AbortSignal,
  use: (passes: Passes) => Promise<T>,
): Promise<T> {
  await using project = await openLibrary(library, { withOwnTests });
  await using candidate = await sandboxed(project, signal);
  const command = `${LIMITS} ${withOwnTests ? library.own(path) : library.test}`;
  return await use(async (files) => {
    for (const [name, text] of Object.entries(files)) {
      await candidate.write(name, new TextEncoder().encode(text));
    }
    return (await candidate.run(command, { timeoutMs: TIMEOUT_MS, signal })).code === 0;
  });
}

async function failures(passes: Passes, versions: readonly Texts[]): Promise<number> {
  let failed = 0;
  for (const files of versions) if (!await passes(files)) failed++;
  return failed;
}

/** Scores each function's own tests, and all that were written for it, but for those that have a score already. */
export async function scoreTests(
  subjects: readonly Subject[],
  again: boolean,
  results: Results,
  signal: AbortSignal,
): Promise<void> {
  for (const subject of subjects) {
    const written = (await results.rows("covers")).filter((row) => row.subject === subject.id);
    const keys = [{ way: "own" as const, model: "" }, ...written].map(({ way, model }) => (
      { subject: subject.id, way, model }
    ));
    const open = [];
    for (const key of keys) if (again || !await results.has("kills", key)) open.push(key);
    if (open.length === 0) continue;

    await using project = await openLibrary(subject.library);
    const file = await testFileFor(subject, project);
    const { outline, item } = file.kit;
    const mutants = (await outsideMutants(subject, outline.text, linesOfItem(outline, item))).map((text) => (
      { [subject.path]: text }
    ));
    for (const key of open) {
      const { way } = key;
      const score = await withTests(subject, way === "own", signal, async (passes) => {
        if (way === "own") {
          if (await passes({})) return { killed: await failures(passes, mutants) };
          throw invalid(`The own tests of ${subject.id} fail`, "Run them in its folder under .tools/bench.");
        }
        const writing = await writingOf({ ...key, way });
        if (!writing) {
          throw invalid(
            `The tests of ${subject.id} were written on another machine`,
            "Write them again with `cover write --again`.",
          );
        }
        const { files = {}, kept = 0 } = way === "lex"
          ? writing
          : await passingTests(file, writing.exchanges[0]!.reply, passes);
        if (kept === 0) return { kept, killed: 0, failedReruns: 0 };
        const failedReruns = await failures(passes, Array(RERUNS).fill(files));
        // Tests that fail by themselves would seem to kill everything.
        return { kept, failedReruns, killed: failedReruns > 0 ? 0 : await failures(passes, mutants) };
      });
      await results.put("kills", key, { mutants: mutants.length, ...score });
      say(`${subject.id}, ${way}: ${score.killed} of ${mutants.length} killed`);
    }
  }
}
