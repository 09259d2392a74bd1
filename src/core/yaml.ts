import { LineCounter, parseDocument } from "yaml";
import { invalid } from "./errors.ts";

// The yaml package reads the environment, so this module cannot load inside the confined Worker.

export interface YamlMapping {
  values: Record<string, unknown>;
  /** Where a top-level key stands, as `file:line`. */
  locate(key: string): string;
}

/**
 * Parses `key: value` lines; JSON is accepted too. `firstLine` is the text's line number within `file`.
 * With `allText`, every scalar stays a string, so that the command `true` is not a boolean.
 */
export function parseMapping(
  text: string,
  file: string,
  { firstLine = 1, allText = false } = {},
): YamlMapping {
  const lineCounter = new LineCounter();
  const schema = allText ? "failsafe" : "core";
  const document = parseDocument(text, { lineCounter, schema, prettyErrors: false, logLevel: "silent" });
  const at = (offset: number): string => `${file}:${lineCounter.linePos(offset).line + firstLine - 1}`;
  const fix =
    "Write one `key: value` a line, and quote a value that holds `: ` or starts with `*`, `{` or `[`.";
  const error = document.errors[0];
  if (error) throw invalid(`${at(error.pos[0])}: not valid YAML: ${error.message}`, fix);
  let values: unknown;
  try {
    values = document.toJS() ?? {};
  } catch (cause) {
    throw invalid(`${file}: not valid YAML: ${(cause as Error).message}`, fix);
  }
  if (values === "") values = {};
  if (typeof values !== "object" || Array.isArray(values)) {
    throw invalid(`${at(0)}: expected keys and values`, fix);
  }
  return {
    values: values as Record<string, unknown>,
    locate(key) {
      const pairs = (document.contents as { items?: { key: { value?: unknown; range?: number[] } }[] })
        ?.items;
      const offset = pairs?.find((pair) => String(pair.key?.value) === key)?.key.range?.[0];
      return offset === undefined ? file : at(offset);
    },
  };
}

/** Sets the value at `path`, or removes it when undefined. Comments and the other keys stay. */
export function withValue(text: string, path: string[], value: unknown): string {
  const document = parseDocument(text);
  if (value !== undefined) document.setIn(path, document.createNode(value));
  else if (document.hasIn(path)) document.deleteIn(path);
  else return text;
  return document.toString({ lineWidth: 0 });
}

/** A value typed on the command line: `8192` is a number, `true` a boolean, and what is not YAML is text. */
export function parseValue(text: string): unknown {
  const document = parseDocument(text, { logLevel: "silent" });
  try {
    return document.errors.length > 0 ? text : document.toJS();
  } catch {
    return text;
  }
}
