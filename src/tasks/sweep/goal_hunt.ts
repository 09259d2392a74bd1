import { clip } from "../../core/text.ts";
import { importsIn } from "../../edit/code/imports.ts";
import type { Syntax } from "../../syntax/parsers.ts";
import { encloses, slice } from "../../text/spans.ts";
import type { Hunt } from "../sites/hunt.ts";
import { rewriteQuestion } from "../sites/question.ts";
import { STAYS } from "../sites/read_answer.ts";
import type { Site } from "../sites/site.ts";
import type { Match } from "./matcher.ts";
import type { Search } from "./search.ts";

/** Has the model change each match as the goal says. A site is done when the search no longer finds it. */
export function goalHunt(goal: string, search: Search, syntax: Syntax): Hunt {
  const known = new WeakMap<Match[], Site[]>();
  return {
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
              message: clip(slice(text, { start, end }), 80),
              follows: imports.some((item) => encloses(item, { start, end })),
            })),
          );
        }
        sites.push(known.get(matches) ?? []);
      }
      return sites.flat();
    },
    question: (scene) =>
      rewriteQuestion(scene, {
        task: goal +
          (scene.failures > 1 ? ` If it must stay as it is, reply "${STAYS}:" and the reason.` : ""),
      }),
  };
}
