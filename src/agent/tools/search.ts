import { invalid } from "../../core/errors.ts";
import { clip } from "../../core/text.ts";
import { decodeSource, isBinary } from "../../text/encoding.ts";
import type { Files } from "./files.ts";

const MAX_MATCHES = 50;
const MAX_MATCH_CHARS = 200;

async function linesWith(files: Files, wanted: RegExp, folder: string): Promise<string[]> {
  const matches: string[] = [];
  for (const [path, read] of await files.under(folder)) {
    const bytes = await read();
    if (!bytes || isBinary(bytes)) continue;
    for (const [index, line] of decodeSource(bytes, path).split("\n").entries()) {
      if (!wanted.test(line)) continue;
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
  const parts = [query, ...query.split("|").map((part) => part.trim())].filter(Boolean);
  const exact = await linesWith(files, new RegExp(parts.map(RegExp.escape).join("|"), "i"), folder);
  if (exact.length > 0) return exact.join("\n");
  const words = query.match(/[\p{L}\d_]{3,}/gu) ?? [];
  const mayDiffer = words.length > 0 && (folder !== "." || words[0] !== query);
  const loose = mayDiffer
    ? await linesWith(files, new RegExp(`(?<!\\p{L})(?:${words.join("|")})`, "iu"), ".")
    : [];
  return loose.length > 0
    ? ["No exact match. Lines with its words, in all files:", ...loose].join("\n")
    : "No match.";
}
