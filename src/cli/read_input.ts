import { Buffer } from "node:buffer";
import { invalid } from "../core/errors.ts";
import { ifExists } from "../core/files.ts";
import { clip, decodeDocument } from "../core/text.ts";

const MAX_INPUT_BYTES = 1024 * 1024;

/** The text of a file that the user named, or of stdin for `-`. `what` names it in an error. */
export async function readInput(source: string, what: string, signal: AbortSignal): Promise<string> {
  const name = source === "-" ? "stdin" : clip(source, 200);
  if (source !== "-" && (await ifExists(Deno.stat(source)))?.isDirectory !== false) {
    throw invalid(
      `Cannot read the ${what}: ${name} is not a file`,
      "Name a file, or give `-` to read stdin.",
    );
  }
  const chunks: Uint8Array[] = [];
  let size = 0;
  const write = (chunk: Uint8Array): void => {
    chunks.push(chunk);
    if ((size += chunk.length) <= MAX_INPUT_BYTES) return;
    throw invalid(`The ${what} in ${name} is over the limit of 1 MB`, "Shorten it.");
  };
  const { readable } = source === "-" ? Deno.stdin : await Deno.open(source);
  await readable.pipeTo(new WritableStream({ write }), { signal });
  return decodeDocument(Buffer.concat(chunks));
}
