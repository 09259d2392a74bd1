// A surface is a list of lines, each a thing that a program may rely on. A later version keeps every line.
import type { CommandUnknownOpts } from "@commander-js/extra-typings";

/** The ways to call a command and its subcommands. */
export function commandLines(command: CommandUnknownOpts, name: string): string[] {
  const args = command.registeredArguments;
  const counts = [0, 1, 2, 3].filter((count) =>
    count >= args.filter(({ required }) => required).length && (count <= args.length || args.at(-1)?.variadic)
  );
  return [
    ...counts.map((count) => name + " ARG".repeat(count)),
    ...args.flatMap(({ argChoices = [] }) => argChoices.map((choice) => `${name} ${choice}`)),
    ...command.options.flatMap(({ short, long, required, optional, variadic, mandatory, argChoices }) => {
      const values = [...required ? [] : [""], ...required || optional ? argChoices ?? ["VALUE"] : []];
      if (variadic) values.push("VALUE VALUE");
      const flags = [short, long].filter(Boolean);
      const calls = flags.flatMap((flag) => values.map((value) => `${name} ${flag} ${value}`.trim()));
      return mandatory ? [...calls, `${name} needs ${long}`] : calls;
    }),
    ...command.commands.flatMap((each) => commandLines(each, `${name} ${each.name()}`)),
  ];
}

export interface Schema {
  type?: string | string[];
  enum?: unknown[];
  anyOf?: Schema[];
  items?: Schema;
  properties?: Record<string, Schema>;
  required?: string[];
}

/** The arguments that an MCP tool takes. */
export function schemaLines(schema: Schema, name: string): string[] {
  return [
    ...(schema.enum ?? [schema.type ?? []].flat()).map((kind) => `${name}: ${kind}`),
    ...(schema.required ?? []).map((key) => `${name} needs ${key}`),
    ...(schema.anyOf ?? []).flatMap((each) => schemaLines(each, name)),
    ...schema.items ? schemaLines(schema.items, `${name}[]`) : [],
    ...Object.entries(schema.properties ?? {}).flatMap(([key, each]) => schemaLines(each, `${name}.${key}`)),
  ];
}

/** The keys of a JSON value, with their types. A null says only that its key is there. */
export function shapeLines(value: unknown, name = ""): string[] {
  if (Array.isArray(value)) {
    return [
      `${name}: array`,
      ...value.flatMap((each) => shapeLines(each, `${name}[]`)),
    ];
  }
  if (value === null) return [`${name}: null`];
  if (typeof value !== "object") return [`${name}: ${typeof value}`];
  return Object.entries(value).flatMap(([key, each]) => shapeLines(each, `${name}.${key}`));
}

/** What breaks a program written against `released`: a line that went, or a demand on its callers that came. */
export function breaks(released: string[], today: string[]): string[] {
  const demandOf = (line: string) => /^(.+) needs \S+$/.exec(line)?.[1];
  const existed = (name: string) =>
    released.some((line) => `${line} `.replace(":", " ").startsWith(`${name} `));
  const holds = (line: string) =>
    today.includes(line) ||
    line.endsWith(": null") &&
      today.some((other) => [":", "."].some((next) => other.startsWith(line.slice(0, -6) + next)));
  return [
    ...released.filter((line) => !demandOf(line) && !holds(line)).map((line) => `gone: ${line}`),
    ...today.filter((line) => demandOf(line) && existed(demandOf(line)!) && !released.includes(line))
      .map((line) => `new: ${line}`),
  ];
}
