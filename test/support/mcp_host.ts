import { Client, type ElicitResult } from "@modelcontextprotocol/client";
import { InMemoryTransport } from "@modelcontextprotocol/server";
import { serve } from "../../src/mcp/server.ts";
import type { Project } from "./project.ts";

export interface HostOptions {
  name?: string;
  callSeconds?: number;
  cwd?: string;
  /** Speak the revision of the protocol that has no `initialize`. */
  modern?: boolean;
  /** The user, for a host that can ask one. */
  user?(message: string): ElicitResult | Promise<ElicitResult>;
}

/** The official client, joined in memory to a server that works in `project`. */
export async function connect(project: Project, options: HostOptions = {}) {
  const { name = "test", callSeconds = 3600, cwd = project.root, modern, user } = options;
  const [near, far] = InMemoryTransport.createLinkedPair();
  const served = serve({
    transport: far,
    cwd,
    env: project.env,
    signal: new AbortController().signal,
    callSeconds,
  });
  const client = new Client({ name, version: "1" }, {
    capabilities: user ? { elicitation: { form: {} } } : {},
    ...modern ? { versionNegotiation: { mode: "auto" } } : {},
  });
  if (user) client.setRequestHandler("elicitation/create", ({ params }) => user(params.message));
  await client.connect(near);
  const progress: string[] = [];
  return {
    client,
    progress,
    async call(name: string, args: Record<string, unknown> = {}, signal?: AbortSignal) {
      const { content, isError = false } = await client.callTool({ name, arguments: args }, {
        signal,
        timeout: 600_000,
        onprogress: ({ message }) => void progress.push(message ?? ""),
      });
      const { text } = content[0] as { text: string };
      return { text, isError, run: /\b(?:run|batch) (\w{6})\b/.exec(text)?.[1] as string };
    },
    async [Symbol.asyncDispose]() {
      await client.close();
      await served;
    },
  };
}
