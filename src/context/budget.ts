import { invalid } from "../core/errors.ts";
import { estimateTokens } from "../core/text.ts";
import { estimatePrompt } from "../model/chat.ts";
import { isSmall } from "../model/choice/size.ts";
import type { Message, Model } from "../model/model.ts";
import type { Part, TargetView } from "./prompt.ts";

/** The estimate can fall short of the model's own count by about this much. */
const ESTIMATE_MARGIN = 1.1;
const MIN_REPLY_TOKENS = 128;
/** Room for new code. What a small model writes beyond its share is hardly ever of use. */
const SPARE_REPLY_TOKENS = { small: 512, large: 1536 };
const NEW_FILE_TOKENS = 2560;
const THINKING_TOKENS = 8192;

/** The size of a reply that retypes the code to change. */
export const editableTokens = (targets: readonly TargetView[]): number =>
  targets.reduce(
    (total, { form, editable }) => total + (form === "replace" ? 0 : estimateTokens(editable)),
    0,
  );

const roomAfter = (messages: readonly Message[], contextTokens: number): number =>
  contextTokens - Math.ceil(estimatePrompt(messages) * ESTIMATE_MARGIN);

export const fits = (
  messages: readonly Message[],
  targets: readonly TargetView[],
  contextTokens: number,
): boolean => roomAfter(messages, contextTokens) >= editableTokens(targets) + MIN_REPLY_TOKENS;

/** Generous for an honest answer, yet it ends a rambling one. `stretch` grows after a reply that hit it. */
export function outputCap(
  model: Model,
  messages: readonly Message[],
  targets: readonly TargetView[],
  stretch: number,
): number {
  const newFiles = targets.filter(({ form }) => form === "new").length;
  const needed = 2 * editableTokens(targets) + SPARE_REPLY_TOKENS[isSmall(model) ? "small" : "large"] +
    newFiles * NEW_FILE_TOKENS +
    (model.think ? THINKING_TOKENS : 0);
  return Math.min(needed * stretch, roomAfter(messages, model.contextTokens));
}

export function tooBig(parts: readonly Part[], targets: readonly TargetView[], contextTokens: number): Error {
  const sizes = parts.map(({ name, text }) => ({ name, tokens: estimateTokens(text) })).sort((a, b) =>
    b.tokens - a.tokens
  );
  const prompt = sizes.reduce((total, { tokens }) => total + tokens, 0);
  const biggest = sizes.slice(0, 3).map(({ name, tokens }) => `${name} (${tokens})`).join(", ");
  return invalid(
    `The packet is too big for a context of ${contextTokens} tokens: about ${prompt} to read and ` +
      `${editableTokens(targets) + MIN_REPLY_TOKENS} to write. The biggest parts are ${biggest}`,
    "Name symbols or line ranges in place of whole files, split the task, or raise num_ctx.",
  );
}
