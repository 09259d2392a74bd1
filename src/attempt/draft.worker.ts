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

const PROGRESS_INTERVAL_MS = 250;

export interface DraftInput {
  model: Model;
  request: Pick<ChatRequest, "messages" | "maxOutputTokens" | "temperature" | "seed">;
  brief: Pick<Brief, "wishes" | "originals" | "targets">;
  /** The change that the conversation's last reply made, if the model is correcting one. */
  previous: FileChange[];
}

export type Proposal =
  | { kind: "edited"; changes: FileChange[]; warnings: string[] }
  | { kind: "unchanged"; warnings: string[] }
  | { kind: "cannot"; reason: string }
  | { kind: "no_code"; problem: string };

export interface Draft {
  reply: Reply;
  edit: Proposal;
}

interface DraftHost extends GrammarHost {
  emit: Emit;
}

const CUT_SHORT = {
  length: "The reply was cut off at the limit on its length.",
  loop: "The reply kept repeating itself, and was stopped.",
  fault: "The reply ended in an error.",
};

/**
 * A reply is laid on the originals, so that nothing of a failed attempt lingers in a file that it rewrites. But
 * a correction may mend one file of several, or quote the model's own code, so it is tried on that as well.
 */
async function editFrom(
  syntax: Syntax,
  reply: string,
  { brief: { wishes, originals }, previous }: DraftInput,
): Promise<Proposal> {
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
  const changes = originals.filter(({ path }) => texts.has(path))
    .map(({ path, bytes }) => ({ path, before: bytes, after: encodeSource(texts.get(path)!, bytes, path) }))
    .filter(({ before, after }) => fingerprint(before) !== fingerprint(after));
  return changes.length > 0
    ? { kind: "edited", changes, warnings: taken.warnings }
    : { kind: "unchanged", warnings: [] };
}

/** Asks the model once, and turns its reply into a change to the listed files. */
const draft: Task<DraftInput, Draft, DraftHost> = async (input, host, signal) => {
  const { model, request, brief } = input;
  const names = brief.targets.flatMap((target) => target.names);
  const startedAt = performance.now();
  let outputTokens = 0;
  const progress = setInterval(() => {
    host.emit({ type: "generating", outputTokens, seconds: (performance.now() - startedAt) / 1000 }).catch(
      () => {},
    );
  }, PROGRESS_INTERVAL_MS);
  const heard = await chat(model, {
    ...request,
    onDelta: () => outputTokens++,
    isComplete: (content) => answerIsComplete(content, brief.originals, names),
  }, signal).finally(() => clearInterval(progress));
  const reply = { ...heard, content: replyText(heard) };

  // A reply that was cut off can still parse, and the tests may not reach the missing part.
  if (reply.stopReason !== "stop") {
    return { reply, edit: { kind: "no_code", problem: reply.fault ?? CUT_SHORT[reply.stopReason] } };
  }
  try {
    return { reply, edit: await editFrom(workerSyntax(host), reply.content, input) };
  } catch (error) {
    if (!(error instanceof LexError)) throw error;
    return { reply, edit: { kind: "no_code", problem: explain(error) } };
  }
};

export default draft;
