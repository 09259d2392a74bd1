import { clip, fenced, plural } from "../../core/text.ts";
import { codeOf, definitionsOf, type Item, stubOf } from "../../syntax/outline.ts";
import { applyEdits, indentBefore, slice } from "../../text/spans.ts";
import type { Mutant } from "../../verify/mutants/mutate.ts";
import { mentions } from "../../verify/tests/test_paths.ts";
import type { Kit } from "./style.ts";
import { plainTest, type TestFile } from "./test_file.ts";

const MAX_CHARS = { docstring: 500, definition: 400, around: 1000, line: 160 };
const OPENING_TESTS = 6;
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

/** What the model is asked to write, and how that looks. */
function formOf(file: TestFile): { noun: string; code: string } {
  const { kit: { item, tests, outline }, style, callee } = file;
  const isMethod = item.path.length > 1;
  const call = `${isMethod ? `value.${item.name}` : callee}(...)`;
  const isAsync = mentions(stubOf(outline, item).split("(", 1)[0]!, "async");
  const body = file.laidOut(style.equal((isAsync && tests.awaited?.(call)) || call, "..."));
  // A bare assertion takes a third of the tokens of a test around it.
  if (!isMethod && !style.example && !body.includes("\n")) return { noun: "one-line assertion", code: body };
  const skeleton = file.named({ code: file.write(plainTest(body)) }, tests.name([item.name, "case"]));
  return { noun: "short test", code: style.example ?? skeleton };
}

/** All that comes before `lead` is the same in each round, so that the server reads it once. */
function question(
  file: TestFile,
  { goal, reading }: Briefing,
  { count, lead, aim, withBody = true }: { count: number; lead?: string; aim: string; withBody?: boolean },
): string {
  const { kit: { item, language, outline } } = file;
  const { noun, code } = formOf(file);
  return [
    ...reading,
    fenced(subjectText(file.kit, withBody), outline.language.fence),
    `Answer with one code block of ${noun}s, without comments, in this form:\n${
      fenced(code, language.fence)
    }`,
    goal,
    lead,
    `Write ${plural(count, noun)} for \`${item.name}\` ${aim}`,
  ].filter(Boolean).join("\n\n");
}

export const openingQuestion = (file: TestFile, briefing: Briefing): string =>
  question(file, briefing, {
    count: OPENING_TESTS,
    aim: "with very different inputs, which reach every branch and edge case.",
  });

export function aimedQuestion(
  file: TestFile,
  briefing: Briefing,
  survivors: readonly Pick<Mutant, "was" | "now">[],
): string {
  const line = (code: string): string => `\`${clip(code, MAX_CHARS.line)}\``;
  const faults = survivors.map(({ was, now }) =>
    `- ${now.length > 1 ? `${line(now)} instead of` : "no"} ${line(was)}`
  );
  return question(file, briefing, {
    count: survivors.length + 1,
    lead: `A wrong version has:\n${faults.join("\n")}`,
    aim: "with inputs for which the wrong version gives another result.",
  });
}

/** The body is left out, so that the expected value comes from the user's words and not from the code. */
export const caseQuestion = (file: TestFile, briefing: Briefing, text: string): string =>
  question(file, briefing, { count: 1, aim: `that checks exactly this: ${text}`, withBody: false });
