import { join } from "node:path";
import { type McpServer, mcpServer } from "../../core/config/agent_settings.ts";
import type { Job } from "../../core/job.ts";
import { isRecord, parseJson } from "../../core/json.ts";
import { agentsFolder, readDocument } from "../guidance/documents.ts";

/** The servers in `~/.agents/mcp.json`. Other programs write it too, so a fault in it is only a warning. */
async function sharedServers(job: Job): Promise<Map<string, McpServer>> {
  const servers = new Map<string, McpServer>();
  const folder = agentsFolder(job);
  const text = folder && await readDocument(folder, "mcp.json");
  if (!folder || !text) return servers;
  const warn = (problem: string): void =>
    job.emit({ type: "warning", message: `${join(folder, "mcp.json")}: ${problem}` });
  const file = parseJson(text);
  const entries = isRecord(file) ? file.mcpServers ?? file.servers ?? {} : undefined;
  if (!isRecord(entries)) warn('expected JSON such as {"mcpServers": {"NAME": {"command": "..."}}}.');
  for (const [name, entry] of Object.entries(isRecord(entries) ? entries : {})) {
    const parsed = mcpServer.safeParse(entry);
    if (parsed.success) servers.set(name, parsed.data);
    else warn(`"${name}" is passed over: it needs either a \`command\` or a \`url\`, and valid keys.`);
  }
  return servers;
}

/** The user's MCP servers, never a repository's. lex's own configuration wins over the shared file. */
export async function configuredServers(job: Job): Promise<Map<string, McpServer>> {
  const all = new Map([...await sharedServers(job), ...Object.entries(job.config.settings.mcp_servers)]);
  return new Map([...all].filter(([, server]) => !server.disabled));
}
