import { readGrammar } from "../../src/core/runtime.ts";
import { applyReply } from "../../src/edit/apply_reply.ts";
import { parseTarget } from "../../src/packet/target.ts";
import { symbolOf } from "../../src/syntax/outline.ts";
import { Syntax } from "../../src/syntax/parsers.ts";
import { diffLines } from "../../src/text/line_diff.ts";
import type { Results } from "../results.ts";
import { say } from "../tools.ts";
import { type Change, chooseChanges } from "./changes.ts";
import { FORMS, wanted } from "./forms.ts";
import { CORPORA } from "./packages.ts";

interface Miss {
  kind: "refused" | "damaged";
  detail: string;
}

function firstDifference(want: string, got: string): string {
  const [wantedLines, lines] = [want.split("\n"), got.split("\n")];
  const { from, to, newFrom, newTo } = diffLines(wantedLines, lines)[0]!;
  const quoted = (some: string[]): string => JSON.stringify(some.slice(0, 3).join("\n"));
  return `line ${from + 1}: ${quoted(wantedLines.slice(from, to))} became ${
    quoted(lines.slice(newFrom, newTo))
  }`;
}

/** Anything but the file with its one new line, character for character, is a miss. */
export async function missOf(syntax: Syntax, change: Change, form: string): Promise<Miss | undefined> {
  const { path, outline: { text }, item, line } = change;
  const { reply, namesFile } = FORMS[form]!;
  const outcome = await applyReply(syntax, {
    reply: reply(change),
    goal: `Start \`${symbolOf(item)}\` with the line \`${line.trim()}\`.`,
    files: [{ path, text, targets: [parseTarget(namesFile ? path : `${path}#${symbolOf(item)}`)] }],
  });
  if (outcome.kind !== "edited") {
    return { kind: "refused", detail: outcome.kind === "no_code" ? outcome.problem : outcome.kind };
  }
  const [want, got] = [wanted(change), outcome.files[0]!.text];
  return got === want ? undefined : { kind: "damaged", detail: firstDifference(want, got) };
}

export async function sendReplies(
  { set, languages, count }: { set: "tuning" | "scored"; languages: string[]; count: number },
  results: Results,
  signal: AbortSignal,
): Promise<void> {
  const syntax = new Syntax(readGrammar);
  const forms = Object.keys(FORMS);
  for (const language of languages) {
    const corpus = CORPORA[language]!;
    const changes = await chooseChanges(syntax, corpus, corpus[set], count);
    const tally = {
      definitions: changes.length,
      replies: changes.length * forms.length,
      refused: 0,
      damaged: 0,
    };
    for (const change of changes) {
      signal.throwIfAborted();
      for (const form of forms) {
        const miss = await missOf(syntax, change, form);
        if (!miss) continue;
        tally[miss.kind]++;
        say(
          `${miss.kind}: ${change.path}#${symbolOf(change.item)}, ${form}: ${
            miss.detail.replaceAll("\n", " ")
          }`,
        );
      }
    }
    say(`${language}: ${tally.damaged} damaged and ${tally.refused} refused, of ${tally.replies} replies`);
    if (set === "scored") await results.put("replies", { language }, tally);
  }
}
