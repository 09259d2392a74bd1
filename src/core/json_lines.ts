import type { z } from "zod";
import { invalid } from "./errors.ts";
import { ifExists } from "./files.ts";
import { parseJson } from "./json.ts";

export async function appendLines(path: string, values: readonly unknown[]): Promise<void> {
  if ((await ifExists(Deno.lstat(path)))?.isFile === false) {
    throw invalid(`${path} is not a plain file`, "Remove it; lex will make it again.");
  }
  // The break comes first, so that a line which a crash cut short does not take the next one with it.
  await Deno.writeTextFile(path, values.map((value) => `\n${JSON.stringify(value)}`).join(""), {
    append: true,
  });
}

/** The lines that fit `schema`. A damaged line costs only itself. */
export function readLines<T>(path: string, schema: z.ZodType<T>): T[] {
  let text: string;
  try {
    text = Deno.lstatSync(path).isFile ? Deno.readTextFileSync(path) : "";
  } catch (error) {
    if (error instanceof Deno.errors.NotFound || error instanceof Deno.errors.NotADirectory) return [];
    throw error;
  }
  return text.split("\n").filter(Boolean).flatMap((line) => {
    const { success, data } = schema.safeParse(parseJson(line));
    return success ? [data] : [];
  });
}
