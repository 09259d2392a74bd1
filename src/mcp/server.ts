import {
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  type ClientCapabilities,
  type Implementation,
  inputRequired,
  inputResponse,
  Server,
  type ServerContext,
  type Transport,
} from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import type { Env } from "../core/platform.ts";
import { VERSION } from "../core/runtime.ts";
import { printable } from "../core/text.ts";
import { type Client, patienceMs } from "./client.ts";
import { CallProgress } from "./progress.ts";
import { McpSession } from "./session.ts";
import { listingOf } from "./tool.ts";
import { TOOLS } from "./tools/list.ts";

const INSTRUCTIONS = 'When the user says "use the local model", or wants to save cloud tokens, follow the ' +
  "local-executor-pipeline skill and call `delegate`. `lex X` in a receipt means the tool X.";

const CONSENT = {
  type: "object" as const,
  properties: { agree: { type: "boolean" as const, title: "Yes, go ahead", default: false } },
  required: ["agree"],
};

export interface ServeOptions {
  transport: Transport;
  cwd: string;
  env: Env;
  signal: AbortSignal;
  /** The host's limit on one call, where it is not that host's default. */
  callSeconds?: number;
}

/** Newer hosts describe themselves in every request, older ones once. */
function clientOf(server: Server, { mcpReq: { envelope, _meta } }: ServerContext): Client {
  const stated: {
    [CLIENT_INFO_META_KEY]?: Implementation;
    [CLIENT_CAPABILITIES_META_KEY]?: ClientCapabilities;
  } = envelope ?? {};
  const info = stated[CLIENT_INFO_META_KEY] ?? server.getClientVersion();
  const { elicitation } = stated[CLIENT_CAPABILITIES_META_KEY] ?? server.getClientCapabilities() ?? {};
  return {
    name: info?.name ?? "",
    wantsProgress: _meta?.progressToken !== undefined,
    canAsk: elicitation !== undefined && (elicitation.form !== undefined || elicitation.url === undefined),
  };
}

// The SDK's lower level, since its higher one lists schemas at full length and words errors without a fix.
function createServer(session: McpSession, { env, callSeconds }: ServeOptions): Server {
  const server = new Server({ name: "lex", version: VERSION }, {
    capabilities: { tools: {} },
    instructions: INSTRUCTIONS,
  });
  server.setRequestHandler("tools/list", () => ({ tools: TOOLS.map(listingOf) }));
  server.setRequestHandler("tools/call", async ({ params }, context) => {
    const { signal, notify, inputResponses, _meta } = context.mcpReq;
    const client = clientOf(server, context);
    using progress = new CallProgress((progress, message) => {
      const progressToken = _meta?.progressToken;
      if (progressToken === undefined) return;
      notify({ method: "notifications/progress", params: { progressToken, progress, message } }).catch(
        () => {},
      );
    });
    const { text, isError, question } = await session.call({
      name: params.name,
      args: params.arguments ?? {},
      client,
      signal,
      emit: progress.emit,
      patienceMs: patienceMs(client, env, callSeconds),
      agreed(key) {
        const response = inputResponse(inputResponses, key);
        return response.kind === "elicit"
          ? response.action === "accept" && response.content?.agree === true
          : undefined;
      },
    });
    if (!question) {
      return { content: [{ type: "text", text: printable(text) }], ...isError ? { isError } : {} };
    }
    const request = inputRequired.elicit({ message: printable(question.message), requestedSchema: CONSENT });
    return inputRequired({ inputRequests: { [question.key]: request } });
  });
  return server;
}

/** Serves one host until it hangs up or `signal` aborts, then stops whatever is still running. */
export async function serve(options: ServeOptions): Promise<void> {
  const { transport, cwd, env, signal } = options;
  await using session = new McpSession(cwd, env);
  const connection = serveStdio(() => createServer(session, options), { transport });
  await new Promise<void>((resolve) => {
    const { onclose } = transport;
    transport.onclose = () => {
      onclose?.();
      resolve();
    };
    signal.addEventListener("abort", () => resolve());
    if (signal.aborted) resolve();
  });
  await connection.close();
}
