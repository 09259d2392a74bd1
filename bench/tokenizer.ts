import { basename, dirname, join, resolve } from "node:path";
import { estimateTokens } from "../src/core/text.ts";
import { makeVenv, outputOf, provided } from "./tools.ts";

const COUNT = `
import json, sys, tokenizers
tokenizer = tokenizers.Tokenizer.from_file(sys.argv[1])
print([len(tokenizer.encode(text, add_special_tokens=False)) for text in json.load(sys.stdin)])
`;

export interface Tokenizer {
  name: string;
  count(texts: string[]): Promise<number[]>;
}

/** Counts with a model's own `tokenizer.json`, or without one, by lex's estimate. */
export async function openTokenizer(path?: string, name?: string): Promise<Tokenizer> {
  if (!path) return { name: "lex's estimate", count: (texts) => Promise.resolve(texts.map(estimateTokens)) };
  const venv = await provided("tokenizers-0.22.2", (to) => makeVenv(to, "--no-deps", "tokenizers==0.22.2"));
  const argv = [join(venv, "bin", "python"), "-c", COUNT, path];
  return {
    name: `the tokenizer of ${name ?? basename(dirname(resolve(path)))}`,
    count: async (texts) => JSON.parse(await outputOf(argv, { input: JSON.stringify(texts) })),
  };
}
