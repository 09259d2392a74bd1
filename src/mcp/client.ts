import type { Auditor } from "../core/config/review_settings.ts";
import type { Env } from "../core/platform.ts";

const SHORTEST_KNOWN_SECONDS = 60;
const PATIENT_SECONDS = 4 * 3600;
const MARGIN_SECONDS = 10;

interface KnownClient {
  name: RegExp;
  /** Its own program, which already sees the user's code and so may audit it. */
  auditor: Auditor;
  /** Its default limit on one call. */
  seconds: number;
  /** Whether each progress report starts that limit afresh. */
  progressExtends?: boolean;
  /** The variable with which a user sets a firm limit, in milliseconds. */
  limitVariable?: string;
}

const KNOWN_CLIENTS: KnownClient[] = [
  {
    name: /^claude-code/,
    auditor: "claude",
    seconds: 1800,
    progressExtends: true,
    limitVariable: "MCP_TOOL_TIMEOUT",
  },
  { name: /^codex/, auditor: "codex", seconds: 300 },
  { name: /^gemini-cli/, auditor: "gemini", seconds: 600 },
  { name: /^opencode/, auditor: "opencode", seconds: 60, progressExtends: true },
  { name: /copilot/, auditor: "copilot", seconds: 180, progressExtends: true },
  { name: /^cursor/, auditor: "cursor", seconds: 60 },
];

/** What a request tells of the host that sent it. */
export interface Client {
  name: string;
  wantsProgress: boolean;
  /** Whether it can put a question to the user. */
  canAsk: boolean;
}

const known = (client: Client): KnownClient | undefined =>
  KNOWN_CLIENTS.find(({ name }) => name.test(client.name.toLowerCase()));

export const ownAuditor = (client: Client): Auditor | undefined => known(client)?.auditor;

function limitSeconds(client: Client, env: Env): number {
  const host = known(client);
  if (!host) return SHORTEST_KNOWN_SECONDS;
  const firmMs = Number(host.limitVariable && env[host.limitVariable]);
  const usual = host.progressExtends && client.wantsProgress ? PATIENT_SECONDS : host.seconds;
  return firmMs > 0 ? Math.min(usual, firmMs / 1000) : usual;
}

/** How long a call may wait: every poll costs the planner a turn, so nearly all that the host allows. */
export function patienceMs(client: Client, env: Env, callSeconds?: number): number {
  const limit = callSeconds ?? limitSeconds(client, env);
  return Math.max(limit - MARGIN_SECONDS, limit / 2) * 1000;
}
