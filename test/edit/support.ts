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
