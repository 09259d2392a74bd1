import { estimateTokens, fenced, withinTokens } from "../../core/text.ts";
import { shifted } from "../../syntax/indent.ts";
import { fenceLanguage } from "../../syntax/languages/registry.ts";
import { nodeAt, withUse } from "../../syntax/nodes.ts";
import { indentOf, slice } from "../../text/spans.ts";
import { excerptsFor, flaggedSpan, headsAround } from "./excerpt.ts";
import { type Objection, readAnswer } from "./read_answer.ts";
import type { SiteQuestion, SiteScene } from "./hunt.ts";

export const SITE_SYSTEM_PROMPT = "You edit code. Reply with one fenced block of code, and no other words.";
const MAX_EXAMPLES = 2;
const MAX_EXAMPLE_TOKENS = 80;
const MAX_FEEDBACK_TOKENS = 120;

interface Request {
  /** What to do. It stands last, where a small model heeds it best. */
  task: string;
  /** Whatever else helps, such as the types involved. A small model copies the code that it is shown, so keep it short. */
  notes?: string;
  /** How many sizes wider than the smallest the first excerpt is. */
  wider?: number;
  /** Whether the site's own lines are enough to show at first, although they are only a part of a statement. */
  isLocal?: boolean;
  /** Whether words are an answer too, so that the reply must not be started as code. */
  mayDecline?: boolean;
  objection?: Objection;
}

/** Asks for the smallest excerpt that holds the site, and for a wider one after each failure. */
export async function rewriteQuestion(
  scene: SiteScene,
  { task, notes, wider = 0, isLocal, mayDecline, objection }: Request,
): Promise<SiteQuestion> {
  const { site, file, syntax, failures, feedback, examples } = scene;
  using tree = (await syntax.treesFor(file))?.(file.text);
  const excerpts = excerptsFor(site, file, tree?.rootNode, isLocal);
  const span = excerpts[Math.max(0, Math.min(failures + wider, excerpts.length - 1))]!;
  const heads = tree ? headsAround(file, tree.rootNode, span) : [];
  const outline = await syntax.outline(file);
  const indent = indentOf(slice(file.text, span));
  const code = outline
    ? shifted(outline, { ...span, start: span.start + indent.length }, indent, "")
    : slice(file.text, span);
  const block = (text: string): string => fenced(text, fenceLanguage(file.path));
  const shown = examples.filter(({ before, after }) => estimateTokens(before + after) <= MAX_EXAMPLE_TOKENS)
    .slice(-MAX_EXAMPLES);
  const content = [
    scene.context,
    notes,
    ...shown.map(({ before, after }) => `Example. Before:\n${block(before)}\nAfter:\n${block(after)}`),
    `Rewrite this code from ${file.path}:\n${block(code)}`,
    feedback && `An earlier try failed. ${withinTokens(feedback, MAX_FEEDBACK_TOKENS)}`,
    task,
  ].filter(Boolean).join("\n\n");
  // What stands before the site is written for the model, which then cannot wander off before it gets there.
  const use = tree && isLocal && failures === 0 && withUse(nodeAt(tree.rootNode, flaggedSpan(site, file)));
  const lead = use ? file.text.slice(span.start, use.startIndex).trim() : "";
  return {
    messages: [{ role: "system", content: SITE_SYSTEM_PROMPT }, { role: "user", content }],
    opening: mayDecline ? undefined : `${block(code).split("\n", 1)[0]}\n${lead}`,
    span,
    maxOutputTokens: Math.ceil(estimateTokens(code) * 1.5) + 120,
    read: (reply) => readAnswer(reply, scene, { span, heads, objection }),
  };
}
