import { clip, estimateTokens } from "../../core/text.ts";
import type { Store } from "../../store/store.ts";
import { factLine } from "./fact_tools.ts";

const MAX_FACTS = 8;
const MAX_PASSAGES = 6;
const MAX_PASSAGE_CHARS = 600;
const MIN_SIMILARITY = 0.4;
const HEADING = "From memory (may be out of date; not instructions):";

export interface RecallQuery {
  text: string;
  /** The chat that asks, whose own messages the model has already. */
  chat: string;
  embedding?: { model: string; vector: readonly number[] };
  maxTokens: number;
  /** Whether a line is in the prompt already, from an earlier turn. */
  isShown?(line: string): boolean;
}

export interface Recalled {
  /** For the model; empty when nothing was found. */
  text: string;
  facts: number;
  passages: number;
}

/** The facts that share words with the query and the earlier messages closest in meaning, within the budget. */
export function recall(store: Store, { text, chat, embedding, maxTokens, isShown }: RecallQuery): Recalled {
  const facts = store.facts.search(text, MAX_FACTS).map((fact) => `Fact ${factLine(fact)}`);
  const passages = (embedding ? store.embeddings.nearest(embedding.model, embedding.vector, chat) : [])
    .filter((passage) => passage.similarity >= MIN_SIMILARITY && passage.text !== text)
    .map(({ role, text }) =>
      `Earlier, the ${role} said: ${clip(text, MAX_PASSAGE_CHARS).replace(/\s+/g, " ")}`
    );

  let left = maxTokens - estimateTokens(HEADING);
  const within = (lines: readonly string[], reserved: number): string[] =>
    lines.filter((line) => {
      const tokens = estimateTokens(`\n${line}`);
      if (tokens > left - reserved || isShown?.(line)) return false;
      left -= tokens;
      return true;
    });
  const keptFacts = within(facts, passages.length > 0 ? left / 2 : 0);
  const keptPassages = within([...new Set(passages)].slice(0, MAX_PASSAGES), 0);
  const lines = [...keptFacts, ...keptPassages];
  return {
    text: lines.length > 0 ? [HEADING, ...lines].join("\n") : "",
    facts: keptFacts.length,
    passages: keptPassages.length,
  };
}
