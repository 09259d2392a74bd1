import type { z } from "zod";
import { invalid } from "../../core/errors.ts";
import { didYouMean } from "../../core/nearest.ts";
import { clip } from "../../core/text.ts";
import { parseMapping } from "../../core/yaml.ts";

/** Reads a file of the user's own figures, in YAML or JSON. A blank is an error, and is never taken for zero. */
export function parseWorksheet<T>(
  text: string,
  file: string,
  schema: z.ZodType<T>,
  template: "compare" | "estimate",
  keys: readonly string[],
): T {
  const { data, error } = schema.safeParse(parseMapping(text, file).values, { reportInput: true });
  if (!error) return data;
  const fix = `\`lex report --template ${template}\` prints the form.`;
  const unknown = error.issues.find((issue) => issue.code === "unrecognized_keys")?.keys[0];
  if (unknown !== undefined) {
    throw invalid(
      `${file}: unknown key "${clip(unknown, 60)}"`,
      `${didYouMean(unknown, keys)}${fix}`,
    );
  }
  const { path, input, message } = error.issues[0]!;
  const key = path.map((part) => typeof part === "number" ? part + 1 : String(part)).join(".");
  throw (input ?? "") === ""
    ? invalid(`${file}: ${key} is not filled in, so there is no figure`, `Fill it in. ${fix}`)
    : invalid(`${file}: ${key} cannot be ${clip(JSON.stringify(input), 60)}`, `${message}. ${fix}`);
}
