import { clip, fenced } from "../../core/text.ts";
import { codeOf, definitionsOf, type Item, stubOf } from "../../syntax/outline.ts";
import { applyEdits, indentBefore, slice } from "../../text/spans.ts";
import type { Mutant } from "../../verify/mutants/mutate.ts";
import { mentions } from "../../verify/tests/test_paths.ts";
import type { Kit } from "./style.ts";
import type { TestFile } from "./test_file.ts";

const MAX_CHARS = { docstring: 500, definition: 400, around: 1000, line: 160 };
const CONSTRUCTOR = /^(?:__init__|constructor|new)$/;

/** What the user adds to every question. */
export interface Briefing {
  goal: string;
  reading: string[];
}

/** The function, after what it needs to be understood: its class, that one's constructor, and the values it uses. */
function subjectText({ outline, item }: Kit, withBody: boolean): string {
  const { text } = outline;
  const owner = item.path.at(-2);
  const margin = (each: Item): string => indentBefore(text, each.code.start) ?? "";
  const makesOwner = (each: Item): boolean =>
    !!owner && ((each.path.at(-2) === owner && CONSTRUCTOR.test(each.name)) || each.name === `New${owner}`);
  const around = definitionsOf(outline.items).filter((each) =>
    each !== item &&
    (each.name === owner || makesOwner(each) ||
      (each.kind === "value" && each.path.length === 1 && mentions(codeOf(outline, item), each.name)))
  ).map((each) => {
    const isWhole = each.kind !== "type" && codeOf(outline, each).length <= MAX_CHARS.definition;
    return margin(each) + (isWhole ? codeOf(outline, each) : stubOf(outline, each));
  });
  const docstring = item.docstring && clip(slice(text, item.docstring), MAX_CHARS.docstring);
  const comments = item.leads.filter(({ kind }) => kind === "comment").map((lead) => slice(text, lead)).join(
    "\n",
  );
  const local = item.docstring &&
    {
      start: item.docstring.start - item.code.start,
      end: item.docstring.end - item.code.start,
      text: docstring!,
    };
  const code = withBody
    ? applyEdits(codeOf(outline, item), local ? [local] : [])
    : [stubOf(outline, item), docstring].filter(Boolean).join("\n");
  return [clip(around.join("\n"), MAX_CHARS.around), clip(comments, MAX_CHARS.docstring), margin(item) + code]
    .filter(Boolean).join("\n");
}

/** All but the last sentence is the same in each round, so that the server reads it once. */
function question(file: TestFile, { goal, reading }: Briefing, withBody: boolean, request: string): string {
  const { kit, style, callee } = file;
  const { item, tests, language, outline } = kit;
  const call = item.path.length > 1 ? `value.${item.name}(...)` : `${callee}(...)`;
  const body = file.laidOut(style.equal(call, "..."));
  const skeleton = file.named(
    { code: file.write({ marks: [], parameters: [], isAsync: false, body }) },
    tests.name([item.name, "case"]),
  );
  return [
    ...reading,
    fenced(subjectText(kit, withBody), outline.language.fence),
    `Each test has this form:\n${fenced(style.example ?? skeleton, language.fence)}`,
    goal,
    request,
  ].filter(Boolean).join("\n\n");
}

const ONLY_TESTS = "Reply with only the tests, in one code block, with no comments.";

export const openingQuestion = (file: TestFile, wishes: Briefing, count: number): string =>
  question(
    file,
    wishes,
    true,
    `Write ${count} short tests for \`${file.kit.item.name}\`. Give each different inputs, so that together they reach every branch and its boundary values. ${ONLY_TESTS}`,
  );

export function aimedQuestion(
  file: TestFile,
  wishes: Briefing,
  survivors: readonly Pick<Mutant, "was" | "now">[],
): string {
  const line = (code: string): string => `\`${clip(code, MAX_CHARS.line)}\``;
  const faults = survivors.map(({ was, now }) =>
    `- ${line(was)} becomes ${now.length > 1 ? line(now) : "nothing"}`
  );
  return question(
    file,
    wishes,
    true,
    `No test notices these faults:\n${
      faults.join("\n")
    }\n\nFor each fault, write 2 short tests for \`${file.kit.item.name}\` with inputs that reach that line and make the fault change the result. ${ONLY_TESTS}`,
  );
}

/** The body is left out, so that the expected value comes from the user's words and not from the code. */
export const caseQuestion = (file: TestFile, wishes: Briefing, text: string): string =>
  question(
    file,
    wishes,
    false,
    `Write one test for \`${file.kit.item.name}\`, with no comments, in one code block. It must check exactly this: ${text}`,
  );
