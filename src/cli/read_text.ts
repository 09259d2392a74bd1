import { invalid } from "../core/errors.ts";
import { decodeDocument } from "../core/text.ts";
import { MAX_PACKET_BYTES } from "../packet/keys.ts";

async function open(path: string): Promise<ReadableStream<Uint8Array>> {
  if (path === "-") {
    if (Deno.stdin.isTerminal()) {
      throw invalid("Nothing is piped to stdin", "Pipe the text in, or name a file.");
    }
    return Deno.stdin.readable;
  }
  const info = await Deno.stat(path).catch(() => null);
  if (!info) throw invalid(`${path} does not exist`, "Check the path; it starts at the current folder.");
  if (info.isDirectory) throw invalid(`${path} is a folder`, "Name a file.");
  return (await Deno.open(path)).readable;
}

/** The text of a file that the user names, or of stdin for `-`. Reading stops at the limit of 1 MB. */
export async function readText(path: string, signal: AbortSignal): Promise<string> {
  const name = path === "-" ? "stdin" : path;
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  let size = 0;
  const write = (chunk: Uint8Array): void => {
    size += chunk.length;
    chunks.push(chunk.slice());
    if (size <= MAX_PACKET_BYTES) return;
    throw invalid(
      `${name} is over the limit of 1 MB`,
      "Shorten it: name files, and do not paste them.",
    );
  };
  await (await open(path)).pipeTo(new WritableStream({ write }), { signal, preventCancel: true });
  const bytes = await new Blob(chunks).bytes();
  try {
    return decodeDocument(bytes, { fatal: true });
  } catch {
    const line = decodeDocument(bytes).split("\n").findIndex((text) => text.includes("\ufffd")) + 1;
    throw invalid(
      `${name}:${line} is not UTF-8: it may have been saved as Windows-1252, GBK or the like`,
      "Save it as UTF-8, or as UTF-16 with a byte order mark.",
    );
  }
}
