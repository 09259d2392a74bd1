import { withinTokens } from "../../core/text.ts";
import { slice } from "../../text/spans.ts";
import type { Snapshot } from "../../workspace/snapshot.ts";
import type { SiteQuestion, SiteScene } from "../sites/hunt.ts";
import { rewriteQuestion } from "../sites/question.ts";
import { silencing, unusedDefinition } from "./objection.ts";
import type { FindingSite } from "./site.ts";
import { typesInvolved } from "./types.ts";

const MAX_MESSAGE_TOKENS = 90;
const MAX_HINT_TOKENS = 70;
const MAX_MARKED_CHARS = 60;

/** Asks the model to mend one finding. */
export async function findingQuestion(
  scene: SiteScene & { site: FindingSite },
  goal: string,
  files: Snapshot,
): Promise<SiteQuestion> {
  const { site, file, syntax } = scene;
  const { rule, message, hint = "", isAboutTypes } = site.finding;
  const marked = site.span ? slice(file.text, site.span) : "";
  const place = /^.+$/.test(marked) && marked.length <= MAX_MARKED_CHARS ? ` at \`${marked}\`` : "";
  // A tool's advice on how to silence it would be followed.
  const advice = hint.split("\n").filter((line) => !silencing(site, "", line)).join("\n");
  const isBroken = !!(await syntax.outline(file))?.faults.length;
  const parse = await syntax.parserFor(file);
  return await rewriteQuestion({
    ...scene,
    // Only a syntax error is a reason not to cut the excerpt by syntax.
    site: { ...site, blocks: site.blocks && isBroken },
    // Findings with no rule have nothing in common.
    examples: rule ? scene.examples : [],
  }, {
    notes: [goal, ...isAboutTypes ? await typesInvolved(scene, files) : []].filter(Boolean).join("\n"),
    task: [
      `Problem${place}: ${withinTokens(message, MAX_MESSAGE_TOKENS)}${
        /[a-z]{3}/.test(rule) ? ` (${rule})` : ""
      }`,
      advice && `Hint: ${withinTokens(advice, MAX_HINT_TOKENS)}`,
      "Write the code again with this problem fixed.",
    ].filter(Boolean).join("\n"),
    objection: (before, after) =>
      silencing(site, before, after) ??
        (parse && unusedDefinition(parse, `${file.text}\n${message}\n${hint}`, before, after)),
  });
}
