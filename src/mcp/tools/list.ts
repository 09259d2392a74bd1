import type { McpTool } from "../tool.ts";
import { audit } from "./audit.ts";
import { agent, delegate } from "./delegate.ts";
import { apply, repair, show, undo, wait } from "./follow.ts";
import { status } from "./status.ts";
import { verify } from "./verify.ts";

export const TOOLS: readonly McpTool[] = [
  delegate,
  wait,
  show,
  verify,
  repair,
  audit,
  apply,
  undo,
  status,
  agent,
];
