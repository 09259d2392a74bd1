import { invalid } from "../../core/errors.ts";
import { clip } from "../../core/text.ts";
import type { Syntax } from "../../syntax/parsers.ts";
import { narrowedTo, runnersOf } from "../../verify/mutants/narrow.ts";
import { type MutantScene, textIn, withTexts } from "../../verify/mutants/survey.ts";
import { Testbed } from "../../verify/mutants/testbed.ts";
import { failingTests } from "../../verify/output/report.ts";
import { RUNNERS } from "../../verify/runners/registry.ts";
import { authoringOf, type TestDesk } from "./desk.ts";
import { kitFor } from "./style.ts";
import type { CoverSubject } from "./subjects.ts";
import { draftNamed, plainTest, TestFile } from "./test_file.ts";

const CANARY = 999_999;

/** A way to run new tests that is known to work. */
export interface Stand {
  /** With the import that works first. */
  desk: TestDesk;
  testbed: Testbed;
  /** The commands that try each new test many times, for a runner that can. */
  repeating?: string[];
}

/**
 * Before the model is asked, a test that imports the function and must fail shows that the command runs the test
 * file, which import works, and how long a run takes.
 */
export async function openStand(
  scene: MutantScene,
  syntax: Syntax,
  given: TestDesk,
  subject: CoverSubject,
): Promise<Stand> {
  const { rig } = scene;
  const { files, checks: { test, cwd } } = rig;
  const { source, into } = given;
  const own: string[] = [];
  for (const command of test) {
    if ((await runnersOf(files, command, cwd)).includes(RUNNERS[given.runner]!)) own.push(command);
  }
  const whole = own.length > 0 ? own : test;
  const narrow = await narrowedTo(files, { test: whole, cwd }, [into]);
  let problem: string | undefined;
  for (const commands of narrow ? [[narrow], whole] : [whole]) {
    for (const statement of given.imports.length > 0 ? given.imports : [undefined]) {
      const desk = { ...given, imports: statement ? [statement] : [] };
      const file = new TestFile(await kitFor(syntax, desk, subject, (await textIn(scene, source))!));
      const { tests, item } = file.kit;
      const [actual, expected] = tests.stringFrom ? [tests.stringFrom(item.path[0]!), '"lex"'] : ["1", "2"];
      const code = file.write(plainTest(file.laidOut(file.style.equal(actual, expected))));
      const canary = { id: CANARY, name: tests.name([item.name]), code, imports: [], helpers: [] };
      const text = file.render(await textIn(scene, into), [canary], {
        marked: true,
        uses: item.path.slice(0, 1),
      });
      const usual = await rig.trial(await withTexts(scene, [[into, text]]), { test: commands });
      if (usual.flatMap(failingTests).some(({ name }) => draftNamed(name) === CANARY)) {
        const { repeat } = authoringOf(desk);
        const repeating = repeat && commands !== whole ? [`${narrow} ${repeat}`] : undefined;
        return { desk, testbed: new Testbed(rig, usual, commands), repeating };
      }
      const last = usual.at(-1)!;
      problem ??= last.timedOut
        ? "It timed out"
        : last.code === 0
        ? "It passed a test that must fail"
        : clip(last.excerpt, 600);
    }
  }
  throw invalid(
    `\`${whole.join("; ")}\` does not run a new test of ${source} in ${into}. ${problem}`,
    "Give --test a command that can import that code and names the tests that fail, or --into a file that it runs.",
  );
}
