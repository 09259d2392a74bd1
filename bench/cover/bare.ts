// The peer: one request for tests, of which those that fail are dropped.
import { readGrammar } from "../../src/core/runtime.ts";
import { fenced } from "../../src/core/text.ts";
import { packetWith } from "../../src/packet/packet.ts";
import { codeOf } from "../../src/syntax/outline.ts";
import { Syntax } from "../../src/syntax/parsers.ts";
import { planCover } from "../../src/tasks/cover/plan.ts";
import { readTests } from "../../src/tasks/cover/read_tests.ts";
import { kitFor } from "../../src/tasks/cover/style.ts";
import { TestFile } from "../../src/tasks/cover/test_file.ts";
import type { Project } from "../../test/support/project.ts";
import type { Subject } from "./subjects.ts";

export const BARE_TOKENS = 1000;

export async function testFileFor({ path, name, library }: Subject, project: Project): Promise<TestFile> {
  const syntax = new Syntax(readGrammar);
  const order = { kind: "cover" as const, subjects: [{ path, symbol: name }], diff: false, cases: [] };
  const plan = await planCover(await project.job(), packetWith({ order }, { test: [library.test] }), syntax);
  const desk = { ...plan.desks[0]!, imports: [library.importing(name, path)] };
  return new TestFile(await kitFor(syntax, desk, plan.subjects[0]!, await project.read(path)));
}

export async function barePrompt(subject: Subject, project: Project): Promise<string> {
  const { kit: { outline, item } } = await testFileFor(subject, project);
  return `${subject.path}:\n${fenced(codeOf(outline, item), outline.language.fence)}\n\n` +
    `Write tests for \`${subject.name}\` with ${subject.library.runner}. Reply with only the tests, in one code block.`;
}

/**
 * The tests of a reply that pass. lex's own reader takes them out and gives them their imports, so that the peer
 * loses none to a wrong import or to the end of a reply that was cut short.
 */
export async function passingTests(
  file: TestFile,
  reply: string,
  passes: (files: Record<string, string>) => Promise<boolean>,
): Promise<{ files: Record<string, string>; kept: number }> {
  const drafts = readTests(file, reply, 1);
  const filesWith = (some: typeof drafts): Record<string, string> => (
    { [file.kit.desk.into]: file.render(null, some, { marked: true }) }
  );
  const kept: typeof drafts = [];
  for (const draft of drafts) if (await passes(filesWith([...kept, draft]))) kept.push(draft);
  return { files: filesWith(kept), kept: kept.length };
}
