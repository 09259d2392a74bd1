import { explain, LexError } from "../core/errors.ts";
import type { Emit } from "../core/events/event.ts";
import type { Task } from "../core/confined.ts";
import { answerIsComplete } from "../edit/reply/answer_end.ts";
import { replyText } from "../edit/reply/reasoning.ts";
import { applyReply } from "../edit/apply_reply.ts";
import { decodeSource, encodeSource } from "../text/encoding.ts";
import type { Syntax } from "../syntax/parsers.ts";
import { chat } from "../model/chat.ts";
import type { ChatRequest, Model, Reply } from "../model/model.ts";
import { type FileChange, fingerprint } from "../workspace/change.ts";
import type { Brief } from "../context/gather.worker.ts";
import { type GrammarHost, workerSyntax } from "../syntax/worker_syntax.ts";
import { openCodeIndex } from "../context/related/code_index.ts";
import { ImportFinder } from "../edit/code/find_import.ts";
import { followImports } from "../edit/code/follow_imports.ts";
import { intentOf } from "../packet/intent.ts";
import { languageOf } from "../syntax/languages/registry.ts";
import { isSmall } from "../model/choice/size.ts";
import { chatWithoutDetour } from "./detour.ts";
import { chatAfterDiagnosis } from "./diagnosis.ts";
import type { Asking } from "./dialogue.ts";
import { type Fork, forksOf, rejoined } from "./forks.ts";
import { arguesInComments, beforeReinvention, hasClosedBlock, hasTalkedOn } from "./reply_end.ts";

const PROGRESS_INTERVAL_MS = 250;

export interface DraftInput extends Pick<Asking, "request" | "previous" | "diagnoses" | "fork"> {
  model: Model;
  brief: Pick<Brief, "wishes" | "originals" | "targets" | "sources">;
}

export type Proposal =
  | { kind: "edited"; changes: FileChange[]; warnings: string[] }
  | { kind: "unchanged"; warnings: string[] }
  | { kind: "cannot"; reason: string }
  | { kind: "no_code"; problem: string };

export interface Draft {
  reply: Reply;
  edit: Proposal;
  forks: Fork[];
}

interface DraftHost extends GrammarHost {
  emit: Emit;
}

const CUT_SHORT = {
  length: "The reply was cut off at the limit on its length.",
  loop: "The reply kept repeating itself, and was stopped.",
  fault: "The reply ended in an error.",
};

/** The reply from its block on, if that was started for a small model as one definition's. */
function loneBlock(
  reply: string,
  { model, request: { opening = "" }, brief: { targets } }: DraftInput,
): string | undefined {
  const at = isSmall(model) && opening.includes("\n") ? reply.indexOf(opening) : -1;
  return at >= 0 && targets[0]!.form === "definitions" && targets[0]!.names.length === 1
    ? reply.slice(at)
    : undefined;
}

/** The whole reply, once it is plain that the model need not write the rest of its block. */
function settled(reply: string, input: DraftInput): string | undefined {
  const { fork, brief: { targets, originals } } = input;
  const rest = fork && rejoined(reply, fork);
  if (rest) return rest;
  const block = loneBlock(reply, input);
  const cut = block && beforeReinvention(block, targets[0]!.names[0]!, originals[0]!.text ?? "");
  return cut && reply.slice(0, -block.length) + cut;
}

/** A small model forgets imports, and cannot write any in a reply that was started inside its function. */
async function withImports(
  syntax: Syntax,
  path: string,
  text: string,
  { brief }: DraftInput,
): Promise<string> {
  const file = brief.originals.find((each) => each.path === path)!;
  const finder = new ImportFinder(syntax, await openCodeIndex(syntax, brief.sources));
  const intent = intentOf(brief.wishes, file);
  return await followImports({ path, original: file.text ?? "", text }, [], { syntax, finder, intent });
}

/**
 * A reply is laid on the originals, so that nothing of a failed attempt lingers in a file that it rewrites. But
 * a correction may mend one file of several, or quote the model's own code, so it is tried on that as well.
 */
async function editFrom(
  syntax: Syntax,
  { content: reply, wasOpened }: Reply,
  input: DraftInput,
): Promise<Proposal> {
  const { brief: { wishes, originals }, previous } = input;
  const earlier = new Map(
    previous.flatMap(({ path, after }) => after ? [[path, decodeSource(after, path)]] : []),
  );
  const fresh = await applyReply(syntax, { ...wishes, reply, files: originals });
  const files = originals.map((file) => ({ ...file, text: earlier.get(file.path) ?? file.text }));
  const hasRanges = originals.some(({ path, targets }) =>
    earlier.has(path) && targets.some(({ lines }) => lines)
  );
  const needsSecondTry = earlier.size > 0 && fresh.kind !== "cannot" &&
    (fresh.kind === "no_code" || originals.length > 1);
  const corrected = needsSecondTry && !hasRanges
    ? await applyReply(syntax, { ...wishes, reply, files })
    : undefined;
  const taken = fresh.kind === "edited" ? fresh : corrected?.kind === "edited" ? corrected : undefined;
  if (!taken) return fresh as Exclude<Proposal, { kind: "edited" }>;

  const texts = new Map(earlier);
  for (const result of [corrected, taken]) {
    if (result?.kind === "edited") { for (const { path, text } of result.files) texts.set(path, text); }
  }
  for (const [path, text] of wasOpened && isSmall(input.model) ? texts : []) {
    texts.set(path, await withImports(syntax, path, text, input));
  }
  const changes = originals.filter(({ path }) => texts.has(path))
    .map(({ path, bytes }) => ({ path, before: bytes, after: encodeSource(texts.get(path)!, bytes, path) }))
    .filter(({ before, after }) => fingerprint(before) !== fingerprint(after));
  return changes.length > 0
    ? { kind: "edited", changes, warnings: taken.warnings }
    : { kind: "unchanged", warnings: [] };
}

function ask(
  { model, brief, diagnoses, fork }: DraftInput,
  request: ChatRequest,
  signal: AbortSignal,
): Promise<Reply> {
  if (diagnoses) return chatAfterDiagnosis(model, request, signal);
  const mendsAfresh = request.weighs && !fork;
  return mendsAfresh
    ? chatWithoutDetour(model, request, brief.targets[0]!, signal)
    : chat(model, request, signal);
}

/** Asks the model once, and turns its reply into a change to the listed files. */
const draft: Task<DraftInput, Draft, DraftHost> = async (input, host, signal) => {
  const { model, request, brief, fork } = input;
  const names = brief.targets.flatMap((target) => target.names);
  const startedAt = performance.now();
  let outputTokens = 0;
  const progress = setInterval(() => {
    host.emit({ type: "generating", outputTokens, seconds: (performance.now() - startedAt) / 1000 }).catch(
      () => {},
    );
  }, PROGRESS_INTERVAL_MS);
  const argues = (content: string): boolean =>
    isSmall(model) && !intentOf(brief.wishes).changesDocs && arguesInComments(content, brief.originals[0]!);
  const isComplete = (content: string): boolean =>
    answerIsComplete(content, brief.originals, names) || hasTalkedOn(content) || argues(content) ||
    hasClosedBlock(loneBlock(content, input) ?? "") || !!settled(content, input);
  const heard = await ask(input, { ...request, onDelta: () => outputTokens++, isComplete }, signal).finally(
    () => clearInterval(progress),
  );
  const whole = { ...heard, content: settled(heard.content, input) ?? heard.content };
  const forks = forksOf(whole, languageOf(brief.originals[0]!.path).comment, fork);
  const reply = { ...whole, content: replyText(whole), alternatives: undefined };
  if (reply.stopReason === "stop" && argues(reply.content)) reply.stopReason = "loop";

  // A reply that was cut off can still parse, and the tests may not reach the missing part.
  if (reply.stopReason !== "stop") {
    return { reply, forks, edit: { kind: "no_code", problem: reply.fault ?? CUT_SHORT[reply.stopReason] } };
  }
  try {
    return { reply, forks, edit: await editFrom(workerSyntax(host), reply, input) };
  } catch (error) {
    if (!(error instanceof LexError)) throw error;
    return { reply, forks, edit: { kind: "no_code", problem: explain(error) } };
  }
};

export default draft;
