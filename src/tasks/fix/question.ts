import { withinTokens } from "../../core/text.ts";
import { slice } from "../../text/spans.ts";
import type { Snapshot } from "../../workspace/snapshot.ts";
import type { SiteQuestion, SiteScene } from "../sites/hunt.ts";
import { rewriteQuestion } from "../sites/question.ts";
import { declarationOf } from "./declaration.ts";
import { silencing, unusedDefinition } from "./objection.ts";
import { type FindingSite, markedCode } from "./site.ts";
import { typesInvolved } from "./types.ts";

const MAX_MESSAGE_TOKENS = 90;
const MAX_HINT_TOKENS = 70;
const MAX_MARKED_CHARS = 60;

type FindingScene = SiteScene & { site: FindingSite };

/** The tool's own words, and where they point. */
function problemOf({ site, file }: FindingScene): string {
  const { rule, message, hint = "" } = site.finding;
  const marked = site.span ? markedCode(site.finding, file.text, site.span) : "";
  const place = /^.+$/.test(marked) && marked.length <= MAX_MARKED_CHARS ? ` at \`${marked}\`` : "";
  const name = /[a-z]{3}/.test(rule) ? ` (${rule})` : "";
  // A tool's advice on how to silence it would be followed.
  const help = hint.split("\n").filter((line) => !silencing(site, "", line)).join("\n");
  return [
    `Problem${place}: ${withinTokens(message, MAX_MESSAGE_TOKENS)}${name}`,
    help && `Hint: ${withinTokens(help, MAX_HINT_TOKENS)}`,
    "Write the code again with this problem fixed.",
  ].filter(Boolean).join("\n");
}

/** A variable that may have no value is checked once, where it gets one. That mends every use of it. */
async function atRootCause(
  { site, file, syntax }: FindingScene,
): Promise<{ site: FindingSite; task: string } | undefined> {
  const { absence } = site.finding;
  if (!absence || !site.span) return undefined;
  using tree = (await syntax.treesFor(file))?.(file.text);
  const span = tree && declarationOf(tree.rootNode, site.span, absence.subject);
  const check = `${slice(file.text, site.span)} === ${absence.value}`;
  return span && {
    site: { ...site, span, line: file.indexAt(span.start) + 1 },
    task: `Keep this statement. After it, add one line that throws an Error if \`${check}\`.`,
  };
}

/** Asks the model to mend one finding. */
export async function findingQuestion(
  scene: FindingScene,
  goal: string,
  files: Snapshot,
): Promise<SiteQuestion> {
  const { site, file, syntax, failures } = scene;
  const { rule, message, hint = "", advice, isAboutTypes } = site.finding;
  // lex's own idea has the first try. The tool's words have the others.
  const own = failures > 0 ? undefined : advice ? { site, task: advice } : await atRootCause(scene);
  const isBroken = !!(await syntax.outline(file))?.faults.length;
  const parse = await syntax.parserFor(file);
  const known = `${file.text}\n${message}\n${hint}`;
  return await rewriteQuestion({
    ...scene,
    // Only a syntax error is a reason not to cut the excerpt by syntax.
    site: { ...own?.site ?? site, blocks: site.blocks && isBroken },
    // Findings with no rule have nothing in common.
    examples: rule && !own ? scene.examples : [],
  }, {
    notes: [goal, ...isAboutTypes && !own ? await typesInvolved(scene, files) : []].filter(Boolean).join(
      "\n",
    ),
    task: own?.task ?? problemOf(scene),
    objection: (before, after) =>
      silencing(site, before, after) ?? (parse && unusedDefinition(parse, known, before, after)),
  });
}
