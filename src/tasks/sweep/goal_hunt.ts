import { clip } from "../../core/text.ts";
import { importsIn } from "../../edit/code/imports.ts";
import { wordsAt } from "../../edit/replay/rewrite.ts";
import type { Syntax } from "../../syntax/parsers.ts";
import { encloses, slice, wordsOf } from "../../text/spans.ts";
import type { Hunt, SiteScene } from "../sites/hunt.ts";
import { rewriteQuestion } from "../sites/question.ts";
import { type Objection, STAYS } from "../sites/read_answer.ts";
import type { Site } from "../sites/site.ts";
import type { Match } from "./matcher.ts";
import type { Search } from "./search.ts";

/**
 * An edit is copied to every site like it, and tests seldom notice a lost argument or type. So the model is asked again
 * when it drops a word that is not part of this match or of the goal. Some changes do need that, so it may insist.
 */
function lostWord(before: string, after: string, goal: string, scene: SiteScene): string | undefined {
  const matched = wordsOf(scene.neighbours.map(({ message }) => message).join(" "));
  const free = wordsOf(goal).difference(matched).union(wordsOf(scene.site.message));
  const kept = wordsOf(after.toLowerCase());
  const lost = wordsOf(before).difference(free).values().find((word) => !kept.has(word.toLowerCase()));
  const objection = lost && `You dropped \`${lost}\`. Keep it, unless the change does away with it.`;
  return objection === scene.feedback ? undefined : objection;
}

/** Has the model change each match as the goal says. A site is done when the search no longer finds it. */
export function goalHunt(goal: string, search: Search, syntax: Syntax): Hunt {
  const known = new WeakMap<Match[], Site[]>();
  return {
    isSearch: true,
    replays: true,
    remains: "Your code still matched the search.",
    async find(files, without) {
      const sites: Site[][] = [];
      for await (const [file, matches, text] of search.again(files, without)) {
        const { path } = file;
        if (matches.length > 0 && !known.has(matches)) {
          const imports = importsIn((await syntax.outline({ path, text }))?.items ?? []);
          known.set(
            matches,
            matches.map(({ start, end }) => ({
              path,
              line: text === file.text ? file.indexAt(start) + 1 : 0,
              span: { start, end },
              rule: "",
              message: clip(slice(text, wordsAt(text, { start, end })), 80),
              follows: imports.some((item) => encloses(item, { start, end })),
            })),
          );
        }
        sites.push(known.get(matches) ?? []);
      }
      return sites.flat();
    },
    question(scene) {
      const { failures, site } = scene;
      const objection: Objection = (before, after) => lostWord(before, after, goal, scene);
      const match = `\`${site.message.replace(/[[(]$/, "")}\``;
      // Told the goal last, a small model uses every name in it. Told it first, it may change nothing. So lex tries both.
      const request = failures === 0
        ? {
          notes: `A project is being migrated: ${goal}`,
          task: `Write the new code, in which only ${match} is migrated. Keep the rest.`,
        }
        : failures === 1
        ? { task: `${goal} Here, change only ${match}.` }
        : { task: `${goal} If it must stay as it is, reply "${STAYS}:" and the reason.`, mayDecline: true };
      return rewriteQuestion(scene, { ...request, isLocal: true, wider: -1, objection });
    },
  };
}
