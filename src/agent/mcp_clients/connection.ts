import { resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import {
  type CallToolResult,
  Client,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type Tool,
  type Transport,
} from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import type { McpServer } from "../../core/config/agent_settings.ts";
import { messageOf } from "../../core/errors.ts";
import type { Job } from "../../core/job.ts";
import { parseJson } from "../../core/json.ts";
import { type Env, homeFolder } from "../../core/platform.ts";
import { definedOnly } from "../../core/process.ts";
import { VERSION } from "../../core/runtime.ts";
import { stripAnsi } from "../../core/text.ts";
import type { Arguments, ToolResult } from "../tools/tool.ts";

const CONNECT_TIMEOUT_MS = 60_000;
const CALL_TIMEOUT_MS = 120_000;
const PING_TIMEOUT_MS = 5000;
const MAX_STDERR_CHARS = 300;
/** With the few that the transport adds, such as USER and SHELL, all that a server inherits. */
const INHERITED = ["PATH", "HOME", "USERPROFILE", "LANG", "TMPDIR"];

/** Fills in `${NAME}`, the way to hand a server one secret without writing it down. */
const expanded = (values: Record<string, string>, env: Env): Record<string, string> =>
  Object.fromEntries(
    Object.entries(values).map(([key, value]) => [
      key,
      value.replace(/\$\{(\w+)\}/g, (_, name) => env[name] ?? ""),
    ]),
  );

const note = (what: string, base64: string): string =>
  `[${what}, ${Math.ceil(base64.length * 0.75 / 1024)} KB, not shown]`;

function partText(part: CallToolResult["content"][number]): string {
  switch (part.type) {
    case "text":
      return part.text;
    case "image":
    case "audio":
      return note(part.mimeType, part.data);
    case "resource":
      return "text" in part.resource ? part.resource.text : note(part.resource.uri, part.resource.blob);
    case "resource_link":
      return `[Link: ${part.uri}]`;
  }
}

/** Many servers repeat their structured content as text, and then once is enough. */
export function resultText({ content, structuredContent }: CallToolResult): string {
  const texts = content.map(partText);
  const isSaid = structuredContent === undefined ||
    texts.some((text) => isDeepStrictEqual(parseJson(text), structuredContent));
  return [...texts, ...isSaid ? [] : [JSON.stringify(structuredContent)]].join("\n");
}

/** One attempt to reach an MCP server, and the session that comes of it. */
export class Connection {
  tools: Tool[] = [];
  #client: Client | undefined;
  #stderr = "";

  constructor(private readonly server: McpServer, private readonly job: Pick<Job, "env" | "config">) {}

  /** `onLost` is called if the server goes away afterwards. */
  async open(signal: AbortSignal, onLost: (problem: string) => void): Promise<void> {
    let failure: unknown;
    for (const makeTransport of this.#transports()) {
      signal.throwIfAborted();
      const client = this.#client = new Client({ name: "lex", version: VERSION });
      const options = { signal, timeout: CONNECT_TIMEOUT_MS };
      try {
        await client.connect(makeTransport(), options);
        this.tools = (await client.listTools(undefined, options)).tools;
        client.onclose = () => onLost(this.#withStderr("it closed the connection"));
        return;
      } catch (error) {
        failure ??= error;
        await this.close();
      }
    }
    throw new Error(this.#withStderr(messageOf(failure)));
  }

  async call(name: string, args: Arguments, signal: AbortSignal): Promise<ToolResult> {
    const result = await this.#client!.callTool({ name, arguments: args }, {
      signal,
      timeout: CALL_TIMEOUT_MS,
    });
    return { ok: !result.isError, output: resultText(result) || "Done." };
  }

  answers(signal: AbortSignal): Promise<boolean> {
    return this.#client!.ping({ signal, timeout: PING_TIMEOUT_MS }).then(() => true, () => false);
  }

  async close(): Promise<void> {
    if (!this.#client) return;
    this.#client.onclose = undefined;
    await this.#client.close().catch(() => {});
  }

  #withStderr(problem: string): string {
    return [problem, stripAnsi(this.#stderr).replace(/\s+/g, " ").trim()].filter(Boolean).join(": ");
  }

  /** The ways to try, in order. Both HTTP transports follow a redirect only within the server's own origin. */
  #transports(): (() => Transport)[] {
    const { url, type, headers } = this.server;
    if (url === undefined) return [() => this.#stdio()];
    const options = { requestInit: { headers: expanded(headers, this.job.env) } };
    const sse = (): Transport => new SSEClientTransport(new URL(url), options);
    const http = (): Transport => new StreamableHTTPClientTransport(new URL(url), options);
    return type === "sse" ? [sse] : type === undefined ? [http, sse] : [http];
  }

  #stdio(): Transport {
    const { env, config } = this.job;
    const transport = new StdioClientTransport({
      command: this.server.command!,
      args: this.server.args,
      // Not the repository, where `npx` or `python -m` would pick up the repository's own code.
      cwd: resolve(homeFolder(env) ?? config.folders.config, this.server.cwd ?? "."),
      env: {
        ...definedOnly(Object.fromEntries(INHERITED.map((name) => [name, env[name]]))),
        ...expanded(this.server.env, env),
      },
      stderr: "pipe",
    });
    transport.stderr?.on(
      "data",
      (chunk) => this.#stderr = `${this.#stderr}${chunk}`.slice(-MAX_STDERR_CHARS),
    );
    return transport;
  }
}
