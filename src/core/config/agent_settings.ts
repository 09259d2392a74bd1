import { z } from "zod";

export const MODES = ["ask", "plan", "build"] as const;
/** Only `build` may change anything. */
export type Mode = (typeof MODES)[number];

/** One name, or a list of them. */
export const names = z.union([z.string().min(1).transform((name) => [name]), z.array(z.string().min(1))]);

const texts = z.record(z.string(), z.coerce.string()).default({});

/** The keys are those of the `mcp.json` that other agents read, whose further keys are passed over. */
export const mcpServer = z.object({
  command: z.string().min(1).optional(),
  args: z.array(z.coerce.string()).default([]),
  env: texts,
  cwd: z.string().optional(),
  url: z.url({ protocol: /^https?$/ }).optional(),
  type: z.string().optional(),
  headers: texts,
  allow_remote: z.boolean().default(false),
  disabled: z.boolean().default(false),
}).refine(({ command, url }) => (command === undefined) !== (url === undefined));

export type McpServer = z.infer<typeof mcpServer>;
