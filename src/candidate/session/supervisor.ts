import { join } from "node:path";
import { type ProcessResult, startProcess } from "../../core/process.ts";
import { entriesOf, readPlain, writePlain } from "../plain_files.ts";
import { acceptAll, connectLoopback, relay } from "./relay.ts";
import {
  CONTROL_SOCKET,
  grantSocket,
  peerOn,
  reachSocket,
  type RunRequest,
  type SupervisorProgress,
  type SupervisorRequest,
} from "./wire.ts";

const PROGRESS_EVERY_MS = 100;
/** Inherited by all that a command starts, even in a session of its own. */
const MARK = "LEX_COMMAND_ID";

function killMarked(id: string): void {
  for (const { name } of entriesOf("/proc")) {
    try {
      if (/^\d+$/.test(name) && Deno.readTextFileSync(`/proc/${name}/environ`).includes(`${MARK}=${id}`)) {
        Deno.kill(Number(name), "SIGKILL");
      }
    } catch {
      // It has ended.
    }
  }
}

async function run(
  request: RunRequest,
  signal: AbortSignal,
  report: (progress: SupervisorProgress) => void,
): Promise<ProcessResult> {
  const { id, argv, env, follow, ...options } = request;
  const process = startProcess(argv, { ...options, env: { ...env, [MARK]: id }, signal });
  let reported = "";
  const timer = setInterval(() => {
    const output = follow ? process.outputSoFar() : "";
    if (output !== reported) report({ id, output: reported = output });
  }, PROGRESS_EVERY_MS);
  const result = await process.result;
  clearInterval(timer);
  killMarked(id);
  return result;
}

/**
 * Runs inside the sandbox, and holds it open: commands started here share one loopback and one view of the
 * files. It has no more rights than they have. `door` holds lex's sockets.
 */
export async function supervise([door, root]: readonly string[]): Promise<number> {
  const connect = (name: string): Promise<Deno.Conn> =>
    Deno.connect({ transport: "unix", path: join(door!, name) });

  function listen(port: number): void {
    const forward = (hostname: string): unknown =>
      acceptAll(Deno.listen({ hostname, port }), (client) => relay(client, () => connect(grantSocket(port))));
    forward("127.0.0.1");
    try {
      forward("::1");
    } catch {
      // This machine has no IPv6.
    }
  }

  async function serve(request: SupervisorRequest, signal: AbortSignal): Promise<unknown> {
    switch (request.do) {
      case "run":
        return await run(request, signal, (progress) => void peer.call(progress));
      case "listen":
        return request.ports.forEach(listen);
      case "dial":
        return void relay(await connect(reachSocket(request.port)), () => connectLoopback(request.port));
      case "read": {
        const file = readPlain(root!, request.path);
        return file && { content: file.content.toBase64(), mode: file.mode };
      }
      case "write": {
        const { path, content, mode } = request;
        return writePlain(root!, path, content === null ? null : Uint8Array.fromBase64(content), mode);
      }
    }
  }

  const { peer, closed } = peerOn(
    await connect(CONTROL_SOCKET),
    (request, signal) => serve(request as SupervisorRequest, signal),
  );
  await closed;
  return 0;
}
