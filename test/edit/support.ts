import assert from "node:assert/strict";
import { readGrammar } from "../../src/core/runtime.ts";
import { applyReply } from "../../src/edit/apply_reply.ts";
import type { SourceFile } from "../../src/syntax/scope.ts";
import { Syntax } from "../../src/syntax/parsers.ts";
import { parseTarget } from "../../src/packet/target.ts";

export const syntax = new Syntax(readGrammar);

export const SEEDED = { seed: 20_261_225, numRuns: 200 };

/** `targets` is spelled as in a packet, with several of one file apart by `|`. */
export function sourceFile(targets: string, text: string | null): SourceFile {
  const parsed = targets.split("|").map((target) => parseTarget(target));
  return { path: parsed[0]!.path, text, targets: parsed };
}

/** The file's new text, or the kind of outcome and its problem. */
export async function edited(targets: string, text: string | null, reply: string, goal = "Make the change.") {
  const outcome = await applyReply(syntax, { reply, goal, files: [sourceFile(targets, text)] });
  if (outcome.kind === "edited") return outcome.files[0]!.text;
  return outcome.kind === "no_code" ? `no_code: ${outcome.problem}` : outcome.kind;
}

export const block = (code: string, info = "") => `\`\`\`${info}\n${code}\n\`\`\``;

/** A `want` that is a pair is the one replacement that the file undergoes. A reply without a fence is put in one. */
export type ReplyCase = [
  name: string,
  targets: string,
  text: string | null,
  reply: string | { bare: string },
  want: string | RegExp | [old: string, next: string],
  goal?: string,
];

export function testReplies(tables: Record<string, ReplyCase[]>): void {
  for (const [verb, table] of Object.entries(tables)) {
    for (const [name, targets, text, given, want, goal] of table) {
      Deno.test(`applyReply() ${verb} ${name}`, async () => {
        const reply = typeof given !== "string" ? given.bare : given.includes("```") ? given : block(given);
        const result = await edited(targets, text, reply, goal);
        if (want instanceof RegExp) assert.match(result, want);
        else assert.equal(result, typeof want === "string" ? want : text!.replace(...want));
      });
    }
  }
}
