import { invalid } from "../../core/errors.ts";
import { clip } from "../../core/text.ts";
import { decodeSource, isBinary } from "../../edit/source_text.ts";
import type { Files } from "./files.ts";

const MAX_MATCHES = 50;
const MAX_MATCH_CHARS = 200;

async function linesWith(files: Files, texts: readonly string[], folder: string): Promise<string[]> {
  const wanted = texts.filter((text) => text.trim()).map((text) => text.toLowerCase());
  const matches: string[] = [];
  for (const [path, read] of await files.under(folder)) {
    const bytes = await read();
    if (!bytes || isBinary(bytes)) continue;
    for (const [index, line] of decodeSource(bytes, path).split("\n").entries()) {
      const lower = line.toLowerCase();
      if (!wanted.some((text) => lower.includes(text))) continue;
      if (matches.length === MAX_MATCHES) return [...matches, "[More matches: narrow the search.]"];
      matches.push(`${path}:${index + 1}: ${clip(line.trim(), MAX_MATCH_CHARS)}`);
    }
  }
  return matches;
}

/**
 * Plain text, never a regular expression: one written by a model could run for ever. Small models search for
 * whole phrases, and in the wrong place, so a miss is tried again word by word in every file.
 */
export async function search(files: Files, query: string, folder: string): Promise<string> {
  if (!query.trim()) throw invalid("The query is empty", "Give the text to look for.");
  const exact = await linesWith(files, [query, ...query.split("|").map((part) => part.trim())], folder);
  if (exact.length > 0) return exact.join("\n");
  const words = query.match(/[\p{L}\d_]{3,}/gu) ?? [];
  const mayDiffer = words.length > 0 && (folder !== "." || words[0] !== query);
  const loose = mayDiffer ? await linesWith(files, words, ".") : [];
  return loose.length > 0
    ? ["No exact match. Lines with its words, in all files:", ...loose].join("\n")
    : "No match.";
}
