import type { Tool as Listing } from "@modelcontextprotocol/server";
import { z } from "zod";
import { invalid } from "../core/errors.ts";
import type { Job } from "../core/job.ts";
import { didYouMean } from "../core/nearest.ts";
import { clip } from "../core/text.ts";
import { presentRun } from "../run/receipt/present.ts";
import type { Run } from "../run/record/run.ts";
import type { Client } from "./client.ts";

export interface Elicitation {
  /** Names exactly what is asked, so that an answer counts for nothing else. */
  key: string;
  message: string;
}

export interface ToolAnswer {
  text: string;
  isError?: boolean;
  /** For the user. The host asks it, and calls the tool again. */
  question?: Elicitation;
}

export interface McpCall {
  job: Job;
  client: Client;
  /** Names the run that the call is about: the id to give when time runs out, and the account to charge. */
  concerns(run: Run): void;
  /** What the user said to an earlier question with this key, if it was asked. */
  agreed(key: string): boolean | undefined;
}

export interface McpTool<Input extends z.ZodObject = z.ZodObject> {
  name: string;
  description: string;
  input: Input;
  readOnly?: boolean;
  /** Claude Code lists only a tool's name until its model spends a turn on loading it, unless this is set. */
  alwaysLoaded?: boolean;
  /** Whether the core itself charges the planner's turn. */
  selfCharging?: boolean;
  run(call: McpCall, args: z.output<Input>): Promise<ToolAnswer>;
}

export const tool = <Input extends z.ZodObject>(definition: McpTool<Input>): McpTool => definition;

/** One entry may stand without a list, as in a packet. */
export const texts = z.preprocess(
  (value) => typeof value === "string" ? [value] : value,
  z.array(z.string()),
);

export const root = z.string().optional();

/** A run's receipt. Only a call that could not do its job is an error: a change that fails its tests is not. */
export async function receipt(run: Run): Promise<ToolAnswer> {
  const { text } = await presentRun(run);
  // That flag is the user's to give; the `verify` tool asks them.
  return {
    text: text.replace(/^(Next: .*) --reviewed$/m, "$1"),
    isError: ["invalid", "server_error"].includes(run.record.status),
  };
}

/** The planner reads this in every session, so it holds no keyword that only a validator needs. */
export function listingOf({ name, description, input, readOnly, alwaysLoaded }: McpTool): Listing {
  const unsaid = [
    "$schema",
    "additionalProperties",
    "minItems",
    "maxItems",
    "minLength",
    "minimum",
    "maximum",
  ];
  const schema = JSON.stringify(
    z.toJSONSchema(input),
    (key, value) => unsaid.includes(key) ? undefined : value,
  );
  // Codex runs a tool unasked only with these hints. What lex writes can be undone.
  const annotations = readOnly ? { readOnlyHint: true } : { destructiveHint: false, openWorldHint: false };
  const hints = alwaysLoaded ? { _meta: { "anthropic/alwaysLoad": true } } : {};
  return { name, description, inputSchema: JSON.parse(schema), annotations, ...hints };
}

/** Some models send null for an argument that they mean to leave out. */
export function parseArguments(
  { name, input }: McpTool,
  given: Record<string, unknown>,
): Record<string, unknown> {
  const parsed = input.safeParse(
    Object.fromEntries(Object.entries(given).filter(([, value]) => value !== null)),
  );
  if (parsed.success) return parsed.data;
  const issue = parsed.error.issues[0]!;
  if (issue.code !== "unrecognized_keys") {
    throw invalid(`${name}: ${issue.path.join(".")}: ${issue.message}`, "Correct it and call again.");
  }
  const [key, known] = [issue.keys[0]!, Object.keys(input.shape)];
  throw invalid(
    `${name} has no argument "${clip(key, 60)}"`,
    /sandbox|review|allow|grant|yolo|server|url|host/i.test(key)
      ? "Only the user can choose the server or widen the sandbox, outside this tool."
      : didYouMean(key, known).trimEnd() || `Its arguments are ${known.join(", ")}.`,
  );
}
