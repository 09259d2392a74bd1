import { z } from "zod";
import { clip } from "../../core/text.ts";
import { MAX_FACT_CHARS } from "../../store/facts.ts";
import type { Conversation } from "../conversation.ts";

const MAX_FACTS = 3;
const INSTRUCTIONS =
  `List up to ${MAX_FACTS} lasting facts that the user's message states about their project or ` +
  "their preferences, each as one short sentence. A question or a request states none: then the list is empty.";

const reply = z.object({ facts: z.array(z.string()) });

/**
 * The lasting facts in one of the user's messages. Only their own words are read: an answer can repeat
 * whatever a file or a tool said, and these facts are saved without a question.
 */
export async function drawFacts(
  conversation: Pick<Conversation, "complete">,
  said: string,
  signal: AbortSignal,
): Promise<string[]> {
  const limits = { maxOutputTokens: 200, format: z.toJSONSchema(reply) };
  const text = await conversation.complete(INSTRUCTIONS, clip(said, 4000), limits, signal);
  try {
    return reply.parse(JSON.parse(text)).facts
      .filter((fact) => fact.trim() !== "" && fact.length <= MAX_FACT_CHARS)
      .slice(0, MAX_FACTS);
  } catch {
    // A small model's unusable reply costs a fact or two, and is not worth a word to the user.
    return [];
  }
}
