import { invalid } from "../../core/errors.ts";
import { isRecord, parseJson } from "../../core/json.ts";
import { clip } from "../../core/text.ts";
import type { ToolSpec } from "../../model/model.ts";
import type { Arguments } from "./tool.ts";

interface Property {
  type?: unknown;
  enum?: unknown[];
}

/** The names that models learned from other agents' tools. */
const ALIASES = new Map([
  ["path", ["file_path", "filepath", "file", "filename", "directory"]],
  ["old", ["old_string", "old_str", "old_text"]],
  ["new", ["new_string", "new_str", "new_text"]],
  ["command", ["cmd"]],
  ["query", ["pattern", "text"]],
  ["summary", ["answer", "message"]],
]);

const FITS = new Map<unknown, (value: unknown) => boolean>([
  ["string", (value) => typeof value === "string"],
  ["integer", Number.isInteger],
  ["number", Number.isFinite],
  ["boolean", (value) => typeof value === "boolean"],
  ["array", Array.isArray],
  ["object", isRecord],
]);

function shapeOf({ parameters }: ToolSpec): { properties: [string, Property][]; required: unknown[] } {
  const { properties, required } = parameters;
  return {
    properties: Object.entries(isRecord(properties) ? properties : {})
      .map(([name, property]) => [name, isRecord(property) ? property : {}]),
    required: Array.isArray(required) ? required : [],
  };
}

const choices = ({ enum: values }: Property): string | undefined =>
  Array.isArray(values) ? values.join("|") : undefined;

/** Such as `read_file(path, from_line?: integer)`. */
export function signature(tool: ToolSpec): string {
  const { properties, required } = shapeOf(tool);
  const parameters = properties.map(([name, property]) => {
    const type = choices(property) ?? (property.type === "string" ? undefined : property.type);
    return `${name}${required.includes(name) ? "" : "?"}${typeof type === "string" ? `: ${type}` : ""}`;
  });
  return `${tool.name}(${parameters.join(", ")})`;
}

/** A call printed as XML has only text, and models put quotes around numbers or leave them off. */
function coerce(value: unknown, type: unknown): unknown {
  if (type === "string") return typeof value === "number" ? String(value) : value;
  return FITS.has(type) && typeof value === "string" ? parseJson(value) ?? value : value;
}

/** The arguments as the tool expects them. Only the schema's top level is checked. */
export function checkArguments(tool: ToolSpec, sent: unknown): Arguments {
  const fix = `Call it as ${signature(tool)}.`;
  const given = typeof sent === "string" ? parseJson(sent.trim() || "{}") : sent ?? {};
  if (!isRecord(given)) throw invalid(`The arguments of ${tool.name} are not a JSON object`, fix);
  const { properties, required } = shapeOf(tool);
  const checked = { ...given };
  for (const [name, property] of properties) {
    const spelling = [name, ...ALIASES.get(name) ?? []].find((key) =>
      Object.hasOwn(given, key) && given[key] !== null &&
      (key === name || properties.every(([other]) => other !== key))
    );
    delete checked[spelling ?? name];
    if (spelling === undefined) {
      if (required.includes(name)) throw invalid(`${tool.name} needs "${name}"`, fix);
      continue;
    }
    const value = checked[name] = coerce(given[spelling], property.type);
    const listed = !Array.isArray(property.enum) || property.enum.includes(value);
    if (!listed || FITS.get(property.type)?.(value) === false) {
      const wanted = listed ? `of type ${property.type}` : `one of ${choices(property)}`;
      throw invalid(`"${name}" must be ${wanted}, not ${clip(JSON.stringify(value), 60)}`, fix);
    }
  }
  return checked;
}
