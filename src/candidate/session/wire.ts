import type { Env } from "../../core/platform.ts";
import { Peer, type Port } from "../../core/rpc.ts";

// lex and its supervisor talk over Unix sockets in one folder. lex only listens there, and the sandbox sees
// the folder read-only, so nothing inside can lead lex to another socket.

export const CONTROL_SOCKET = "control";
/** Leads out, to a granted port of the host. */
export const grantSocket = (port: number): string => `grant-${port}`;
/** Leads in: each connection answers one `dial`. */
export const reachSocket = (port: number): string => `reach-${port}`;

const MAX_MESSAGE_CHARS = 64 * 1024 * 1024;

/** What lex asks of the supervisor. Bytes travel as base64. */
export type SupervisorRequest =
  | { do: "listen"; ports: number[] }
  | { do: "dial"; port: number }
  | { do: "read"; path: string }
  | { do: "write"; path: string; content: string | null; mode?: number }
  | RunRequest;

export interface RunRequest {
  do: "run";
  id: string;
  argv: readonly string[];
  cwd: string;
  env: Env;
  input?: string;
  timeoutMs?: number;
  maxOutputBytes?: number;
  memoryMb?: number;
  /** Whether to send `SupervisorProgress` while it runs. */
  follow: boolean;
}

export interface SupervisorProgress {
  id: string;
  output: string;
}

/** A call channel of JSON lines. `closed` settles when the connection ends, or carries anything else. */
export function peerOn(
  connection: Deno.Conn,
  serve: (request: unknown, signal: AbortSignal) => unknown,
): { peer: Peer; closed: Promise<void> } {
  const writer = connection.writable.getWriter();
  const port: Port = {
    onmessage: null,
    postMessage: (message) =>
      void writer.write(new TextEncoder().encode(`${JSON.stringify(message)}\n`)).catch(() => {}),
  };
  const peer = new Peer(port, serve);
  async function receive(): Promise<void> {
    let partial = "";
    for await (const text of connection.readable.pipeThrough(new TextDecoderStream())) {
      const lines = text.split("\n");
      lines[0] = partial + lines[0];
      partial = lines.pop()!;
      if (partial.length > MAX_MESSAGE_CHARS) return;
      for (const line of lines) {
        await Promise.race([port.onmessage!(new MessageEvent("message", { data: JSON.parse(line) })), null]);
      }
    }
  }
  return { peer, closed: receive().catch(() => {}) };
}
