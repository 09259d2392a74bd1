import { dirname, isAbsolute, join } from "node:path";
import { invalid, messageOf } from "../../core/errors.ts";
import {
  type ProcessOptions,
  type ProcessResult,
  type RunningProcess,
  startProcess,
} from "../../core/process.ts";
import type { Peer } from "../../core/rpc.ts";
import { selfArgv } from "../../core/runtime.ts";
import { clip } from "../../core/text.ts";
import { emptyFolder, type PlainFile } from "../plain_files.ts";
import { reveal } from "../sandbox/host_rules.ts";
import type { Launcher } from "../sandbox/launcher.ts";
import { INSIDE, type Rule } from "../sandbox/rules.ts";
import { userCaches } from "../sandbox/toolchains.ts";
import { acceptAll, closeQuietly, connectLoopback, relay } from "./relay.ts";
import {
  CONTROL_SOCKET,
  grantSocket,
  peerOn,
  reachSocket,
  type SupervisorProgress,
  type SupervisorRequest,
} from "./wire.ts";

/** The first argument that makes `main.ts` run the supervisor. */
const SUPERVISE = "__supervise";
/** A command can stop the supervisor. One that takes this long over an answer is ended, with all it runs. */
const PATIENCE_MS = 30_000;

/** What the sandbox must show for lex to start inside it. */
function ownFiles(argv: readonly string[]): Rule[] {
  const [program, ...rest] = argv.filter(isAbsolute);
  if (rest.length === 0) return reveal(program!);
  const env = Deno.env.toObject();
  const modules = env.DENO_DIR ?? join(userCaches(env, env.HOME ?? "/"), "deno");
  const [config, main] = rest as [string, string];
  return [
    ...[program!, config, join(dirname(config), "deno.lock"), dirname(main)].flatMap((path) => reveal(path)),
    { access: "read", path: `${INSIDE}/deno`, from: modules },
  ];
}

/** A socket's path is limited to about 100 bytes, so it is made through a short link that lasts a moment. */
function listenIn(folder: string, name: string): Deno.Listener {
  const link = `/tmp/lex-${crypto.randomUUID()}`;
  Deno.symlinkSync(folder, link);
  try {
    return Deno.listen({ transport: "unix", path: join(link, name) });
  } finally {
    Deno.removeSync(link);
  }
}

export interface SandboxSessionOptions {
  launcher: Launcher;
  /** Where commands find the root. */
  root: string;
  /** A folder for the sockets. */
  door: string;
  /** Ports of the host's loopback to offer inside. */
  ports: number[];
}

/** One bubblewrap sandbox that stays up across commands, for background processes and granted ports. */
export class SandboxSession implements AsyncDisposable {
  alive = true;
  #peer!: Peer;
  #supervisor!: RunningProcess;
  readonly #resources = new Set<{ close(): void }>();
  readonly #outputs = new Map<string, string>();
  readonly #waiting = new Map<number, Deno.Conn[]>();

  private constructor(private readonly door: string) {}

  static async open({ launcher, root, door, ports }: SandboxSessionOptions): Promise<SandboxSession> {
    emptyFolder(door);
    await using opening = new AsyncDisposableStack();
    const session = opening.use(new SandboxSession(door));
    const control = session.#own(listenIn(door, CONTROL_SOCKET));
    for (const port of ports) {
      session.#listen(grantSocket(port), (inner) => relay(inner, () => connectLoopback(port)));
    }
    const self = selfArgv();
    const rules = [...ownFiles(self), { access: "read" as const, path: `${INSIDE}/door`, from: door }];
    const { argv, cwd } = await launcher.launch([...self, SUPERVISE, `${INSIDE}/door`, root], ".", rules);
    const env = {
      DENO_DIR: `${INSIDE}/deno`,
      DENO_NO_UPDATE_CHECK: "1",
      DENO_NO_PACKAGE_JSON: "1",
      NO_COLOR: "1",
    };
    session.#supervisor = startProcess(argv, { cwd, env });
    const first = await Promise.race([control.accept(), session.#supervisor.result]);
    if ("output" in first) {
      throw invalid(
        `The sandbox cannot be kept open: ${clip(first.output.trim(), 400)}`,
        "Run `lex doctor`.",
      );
    }
    const note = (progress: unknown): void => session.#note(progress as SupervisorProgress);
    const { peer, closed } = peerOn(session.#own(first), note);
    session.#peer = peer;
    closed.then(() => session.#end());
    await session.#ask({ do: "listen", ports }).catch((error) => {
      throw invalid(
        `Port ${ports.join(" or ")} cannot be offered inside the sandbox: ${messageOf(error)}`,
        "A port below 1024 cannot be granted: run the service on a higher one.",
      );
    });
    opening.move();
    return session;
  }

  #own<T extends { close(): void }>(resource: T): T {
    this.#resources.add(resource);
    return resource;
  }

  #listen(name: string, use: (connection: Deno.Conn) => Promise<void>): void {
    acceptAll(this.#own(listenIn(this.door, name)), async (connection) => {
      await use(this.#own(connection));
      this.#resources.delete(connection);
    });
  }

  #note({ id, output }: SupervisorProgress): void {
    if (this.#outputs.has(id)) this.#outputs.set(id, String(output));
  }

  async #ask(request: SupervisorRequest): Promise<unknown> {
    const patience = setTimeout(() => this.#end(), PATIENCE_MS);
    try {
      return await this.#peer.call(request);
    } finally {
      clearTimeout(patience);
    }
  }

  start(
    argv: readonly string[],
    options: ProcessOptions & { cwd: string; input?: string },
    follow: boolean,
  ): RunningProcess {
    const { signal, ...rest } = options;
    const id = crypto.randomUUID();
    const startedAt = performance.now();
    const stopping = new AbortController();
    const overdue = signal ? AbortSignal.any([stopping.signal, signal]) : stopping.signal;
    const timers: ReturnType<typeof setTimeout>[] = [];
    const endAfter = (ms: number): void =>
      void timers.push(setTimeout(() => this.#end(), Math.min(ms + PATIENCE_MS, 2 ** 31 - 1)));
    const onStop = (): void => endAfter(0);
    overdue.addEventListener("abort", onStop);
    if (options.timeoutMs !== undefined) endAfter(options.timeoutMs);
    this.#outputs.set(id, "");
    const killed = (): ProcessResult => {
      const [output, elapsedMs] = [this.#outputs.get(id)!, performance.now() - startedAt];
      const timedOut = elapsedMs >= (options.timeoutMs ?? Infinity);
      return { code: 137, stdout: output, stderr: "", output, timedOut, seconds: elapsedMs / 1000 };
    };
    const request: SupervisorRequest = { do: "run", id, argv, follow, ...rest };
    const result = this.#peer.call(request, overdue)
      .then((answer) => answer as ProcessResult, killed)
      .then((ended) => {
        timers.forEach(clearTimeout);
        overdue.removeEventListener("abort", onStop);
        this.#outputs.delete(id);
        return final = ended;
      });
    let final: ProcessResult | undefined;
    const outputSoFar = (): string => final?.output ?? this.#outputs.get(id)!;
    return { pid: this.#supervisor.pid, outputSoFar, stop: () => stopping.abort(), result };
  }

  async read(path: string): Promise<PlainFile | null> {
    const file = await this.#ask({ do: "read", path }) as { content: string; mode?: number } | null;
    return file && { content: Uint8Array.fromBase64(file.content), mode: file.mode && file.mode & 0o777 };
  }

  async write(path: string, content: Uint8Array | null, mode?: number): Promise<void> {
    await this.#ask({ do: "write", path, content: content && content.toBase64(), mode });
  }

  /** Joins a connection from the host to a port inside. */
  async admit(outer: Deno.Conn, port: number): Promise<void> {
    if (!this.#waiting.has(port)) {
      this.#waiting.set(port, []);
      this.#listen(reachSocket(port), (inner) =>
        relay(inner, () => {
          const next = this.#waiting.get(port)!.shift();
          return next ? Promise.resolve(next) : Promise.reject(new Error("Nobody is waiting"));
        }));
    }
    this.#waiting.get(port)!.push(outer);
    await this.#ask({ do: "dial", port });
  }

  #end(): void {
    this.alive = false;
    this.#supervisor?.stop();
    this.#peer?.fail(invalid("A command ended the sandbox", "Run it again."));
    [...this.#resources, ...[...this.#waiting.values()].flat()].forEach(closeQuietly);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#end();
    await this.#supervisor?.result;
  }
}
