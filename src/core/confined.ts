import { hostAndPort } from "./config/address.ts";
import { LexError } from "./errors.ts";
import { Peer, type Port } from "./rpc.ts";
import { workerUrl } from "./runtime.ts";

/** The tasks that `src/worker.ts` can load. */
export type TaskName =
  | "prepare"
  | "gather"
  | "draft"
  | "names"
  | "evidence"
  | "write"
  | "resplice"
  | "probe"
  | "agent"
  | "fix"
  | "sweep"
  | "cover";

/** A task's view of the functions that its host lends it: each call crosses to the main thread. */
export type Remote<Host> = {
  [K in keyof Host]: Host[K] extends (...args: infer Args) => infer Result
    ? (...args: Args) => Promise<Awaited<Result>>
    : never;
};

/** Work that runs confined. Its input, its result and the arguments to `host` must be plain data. */
export type Task<Input, Output, Host = Record<never, never>> = (
  input: Input,
  host: Remote<Host>,
  signal: AbortSignal,
) => Promise<Output>;

type Parts<T> = T extends Task<infer Input, infer Output, infer Host>
  ? { input: Input; output: Output; host: Host }
  : never;

/** All that the Worker may do: read and write under `root`, and dial the one model server if there is one. */
function workerPermissions(root: string, serverUrl?: string): Deno.PermissionOptionsObject {
  const net = serverUrl === undefined ? false : [hostAndPort(serverUrl)];
  return { read: [root], write: [root], net, env: false, run: false, ffi: false, sys: false, import: false };
}

/** The permission-limited Worker, which talks with the model, handles its replies and writes the user's files. */
export class Confined implements Disposable {
  readonly #worker: Worker;
  readonly #peer: Peer;
  readonly #hosts = new Map<number, object>();
  #lastId = 0;

  constructor(root: string, serverUrl?: string, entry: URL = workerUrl()) {
    this.#worker = new Worker(entry, {
      type: "module",
      deno: { permissions: workerPermissions(root, serverUrl) },
    });
    this.#peer = new Peer(this.#worker, (request) => {
      const { id, name, args } = request as HostRequest;
      return Reflect.apply(Reflect.get(this.#hosts.get(id)!, name), this.#hosts.get(id), args);
    });
    this.#worker.onerror = (event) => {
      event.preventDefault();
      this.#peer.fail(
        new LexError("invalid", `The confined Worker crashed: ${event.message}`, "Run `lex doctor`."),
      );
    };
  }

  /** Name the task's type, as in `run<typeof draft>("draft", …)`, from a type-only import. */
  async run<T>(
    task: TaskName,
    input: Parts<T>["input"],
    host: Parts<T>["host"],
    signal?: AbortSignal,
  ): Promise<Parts<T>["output"]> {
    const id = ++this.#lastId;
    this.#hosts.set(id, host as object);
    try {
      const request: TaskRequest = { id, task, input, hostNames: Object.keys(host as object) };
      return await this.#peer.call(request, signal) as Parts<T>["output"];
    } finally {
      this.#hosts.delete(id);
    }
  }

  [Symbol.dispose](): void {
    this.#worker.terminate();
    this.#peer.fail(new DOMException("The confined Worker was closed", "AbortError"));
  }
}

interface TaskRequest {
  id: number;
  task: TaskName;
  input: unknown;
  hostNames: string[];
}

interface HostRequest {
  id: number;
  name: string;
  args: unknown[];
}

/** The Worker's side: answers `Confined.run` with the default export of the task's module. */
export function serveTasks(tasks: Record<TaskName, () => Promise<{ default: unknown }>>): Peer {
  const peer: Peer = new Peer(self as unknown as Port, async (request, signal) => {
    const { id, task, input, hostNames } = request as TaskRequest;
    const remote = (name: string) => (...args: unknown[]) =>
      peer.call({ id, name, args } satisfies HostRequest);
    const host = Object.fromEntries(hostNames.map((name) => [name, remote(name)]));
    return await ((await tasks[task]()).default as Task<unknown, unknown>)(input, host, signal);
  });
  return peer;
}
