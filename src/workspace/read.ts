import { join } from "node:path";
import { invalid } from "../core/errors.ts";
import { ifExists } from "../core/files.ts";

const MAX_FILE_BYTES = 4 * 1024 * 1024;

/** The bytes of a file that the guard has resolved, or null when there is none. */
export async function readFile(root: string, path: string): Promise<Uint8Array | null> {
  const info = await ifExists(Deno.stat(join(root, path)));
  if (!info) return null;
  if (!info.isFile) {
    throw invalid(`${path} is ${info.isDirectory ? "a folder" : "not a plain file"}`, "Name a file.");
  }
  if (info.size > MAX_FILE_BYTES) {
    throw invalid(
      `${path} is ${info.size} bytes, over the limit of 4 MB for one file`,
      "Name a smaller file.",
    );
  }
  return await Deno.readFile(join(root, path));
}
