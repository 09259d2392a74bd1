import { clip } from "../../core/text.ts";
import type { ToolSpec } from "../../model/model.ts";

export type Arguments = Record<string, unknown>;

/** A call whose arguments fit its tool's schema. */
export interface Call {
  /** As in its events. */
  id: string;
  tool: string;
  arguments: Arguments;
}

export interface ToolResult {
  ok: boolean;
  output: string;
  diff?: string;
}

export const INTERRUPTED = "This call was interrupted. It may or may not have taken effect.";

/** What can be said of a tool across threads. */
export interface ToolInfo extends ToolSpec {
  /** All but `reads` need `build`. The result of one that `acts` has to be seen before the task can finish. */
  effect: "reads" | "edits" | "acts";
  /** Not shown to the model while it has no use, since small models choose badly among many. It still works. */
  dormant?: boolean;
}

export interface Tool extends ToolInfo {
  /** A thrown `LexError` is told to the model. */
  run(call: Call): Promise<ToolResult>;
}

type Parameter = { type: "string" | "integer"; enum?: readonly string[] };

export const TEXT: Parameter = { type: "string" };
export const INTEGER: Parameter = { type: "integer" };

interface Definition<Args> extends Pick<ToolInfo, "name" | "description" | "effect" | "dormant"> {
  required?: { [Name in keyof Args]?: Parameter };
  optional?: { [Name in keyof Args]?: Parameter };
  /** A string is the output of a success. */
  run(args: Args, call: Call): string | ToolResult | Promise<string | ToolResult>;
}

export const objectSchema = (required: object = {}, optional: object = {}): Record<string, unknown> => ({
  type: "object",
  properties: { ...required, ...optional },
  required: Object.keys(required),
});

export function defineTool<Args>({ required, optional, run, ...info }: Definition<Args>): Tool {
  return {
    ...info,
    parameters: objectSchema(required, optional),
    async run(call) {
      const result = await run(call.arguments as Args, call);
      return typeof result === "string" ? { ok: true, output: result } : result;
    },
  };
}

export const infoOf = ({ run: _, ...info }: Tool): ToolInfo => info;

const BULKY_ARGUMENTS = ["content", "old", "new"];

/** A call's arguments on one line. */
export function summarize(args: unknown): string {
  const values = args && typeof args === "object"
    ? Object.entries(args).filter(([name]) => !BULKY_ARGUMENTS.includes(name)).map(([, value]) => value)
    : [args ?? ""];
  const words = values.map((value) => typeof value === "string" ? value : JSON.stringify(value));
  return clip(words.join(" ").replace(/\s+/g, " ").trim(), 160);
}
