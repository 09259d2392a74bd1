import { join } from "node:path";
import { invalid } from "../core/errors.ts";
import type { Job } from "../core/job.ts";
import { installedMemory } from "../core/memory.ts";
import { type ProcessResult, type RunningProcess, shellArgv } from "../core/process.ts";
import { MIB } from "../core/units.ts";
import type { FileChange } from "../workspace/change.ts";
import type { Candidate, CommandOptions, Sandbox } from "./candidate.ts";
import { Origin } from "./diff.ts";
import { refuseFullDisk } from "./full_disk.ts";
import { grantsFor } from "./grants.ts";
import { below, respell } from "./paths.ts";
import { type PlainFile, realPath } from "./plain_files.ts";
import type { SandboxProbe } from "./probe.ts";
import { secretPaths } from "./sandbox/private_paths.ts";
import { Launcher } from "./sandbox/launcher.ts";
import { grantMasker } from "./mask_grants.ts";
import { acceptAll, closeQuietly } from "./session/relay.ts";
import { Shell, type ShellOptions } from "./shell.ts";
import type { Slot } from "./slot.ts";
import { surveyRepository } from "./survey.ts";
import type { Missing, Tree } from "./tree/tree.ts";

const LIST_MISSING = 'while IFS= read -r path; do [ -e "./$path" ] || printf "%s\\n" "$path"; done';
const MAX_LISTING_BYTES = 64 * 1024 * 1024;

/** Joins a tree of files to the sandbox that runs commands in it. `reset` must come first. */
export class LiveCandidate implements Candidate {
  readonly kind: Candidate["kind"];
  readonly sandbox: Sandbox;
  readonly root: string;
  #shell!: Shell;
  #origin!: Origin;
  #commandsRan = false;
  /** The home that commands get, which under Landlock is not the user's. */
  #home: string | undefined;
  readonly #mask: (text: string) => string;
  readonly #entrances = new Map<number, Deno.TcpListener>();

  /** Takes over `slot`. */
  constructor(
    private readonly job: Job,
    private readonly probe: SandboxProbe,
    private readonly slot: Slot,
    private readonly tree: Tree,
    private readonly hidden: readonly string[],
  ) {
    this.kind = tree.kind;
    this.sandbox = probe.sandbox;
    this.root = tree.path;
    this.#mask = grantMasker(job);
  }

  async reset(changes: readonly FileChange[]): Promise<void> {
    const { job, tree, slot } = this;
    await this.#shell?.[Symbol.asyncDispose]();
    const fromRoot = (paths: readonly string[]): string[] =>
      paths.flatMap((path) => below(job.root, realPath(path) ?? path) || below(job.root, path) || []);
    const hidden = [...this.hidden.map((path) => path.replace(/\/$/, "")), ...fromRoot(secretPaths(job))];
    const { read, ports } = grantsFor(job);
    const survey = surveyRepository(job.root, hidden, new Set(fromRoot(read)));
    this.#origin = new Origin(job.root, survey);
    await tree.restore(survey);
    for (const { path, after, mode } of changes) {
      this.#origin.noteWrite(path);
      tree.write(path, after, mode);
    }
    const launcher = new Launcher(job, this.probe, tree, slot, survey);
    this.#home = launcher.env.HOME;
    const session = { launcher, root: tree.path, door: join(slot.scratch, "door"), ports };
    this.#shell = new Shell(session, this.sandbox === "bubblewrap");
    this.#commandsRan = false;
  }

  /** Why its sandbox does not start, if it does not. For an overlay that depends on the file system. */
  async startProblem(): Promise<string | undefined> {
    const { code, output } = await (await this.#shell.startAlone(shellArgv(":"), {})).result;
    return code === 0 ? undefined : output.trim() || `exit code ${code}`;
  }

  async write(path: string, content: Uint8Array | null, mode?: number): Promise<void> {
    if (this.#origin.survey.standIns.has(path)) {
      throw invalid(
        `${path} holds secrets, which lex keeps from the model`,
        `To share it, run: lex allow --read ${path}`,
      );
    }
    this.#origin.noteWrite(path);
    await this.#shell.inTurn(() => (this.#shell.session ?? this.tree).write(path, content, mode));
  }

  async read(path: string): Promise<Uint8Array | null> {
    return (await this.#shell.inTurn(() => this.#read(path)))?.content ?? null;
  }

  async #read(path: string): Promise<PlainFile | null> {
    return await (this.#shell.session?.read(path) ?? this.tree.read(path, this.#missing));
  }

  readonly #missing: Missing = async (paths) => {
    const options = {
      input: `${paths.join("\n")}\n`,
      maxOutputBytes: MAX_LISTING_BYTES,
      signal: this.job.signal,
    };
    if (!this.#commandsRan) return [];
    const { stdout } = await this.#shell.runNow(shellArgv(LIST_MISSING), options);
    this.job.signal.throwIfAborted();
    const listed = new Set(stdout.split("\n"));
    return paths.filter((path) => listed.has(path));
  };

  diff(wanted: (path: string) => boolean = () => true): Promise<FileChange[]> {
    return this.#shell.inTurn(() =>
      this.#origin.diff({
        changed: async (search) => await this.tree.changed({ ...search, missing: this.#missing }),
        read: (path) => this.#read(path),
      }, wanted)
    );
  }

  #prepare(command: string, options: CommandOptions): [string[], ShellOptions & { signal: AbortSignal }] {
    this.#commandsRan = true;
    const signal = options.signal ? AbortSignal.any([options.signal, this.job.signal]) : this.job.signal;
    const memoryMb = this.job.config.settings.test_memory_mb ?? Math.floor(installedMemory() / 2 / MIB);
    return [shellArgv(respell(command, this.job.root, this.tree.path)), { ...options, signal, memoryMb }];
  }

  #present(text: string): string {
    const { root, env: { HOME } } = this.job;
    const atRoot = respell(text, this.tree.path, root);
    return this.#mask(this.#home && HOME ? respell(atRoot, this.#home, HOME) : atRoot);
  }

  #presentResult(result: ProcessResult): ProcessResult {
    const present = (stream: "stdout" | "stderr" | "output"): string => this.#present(result[stream]);
    return { ...result, stdout: present("stdout"), stderr: present("stderr"), output: present("output") };
  }

  async run(command: string, options: CommandOptions = {}): Promise<ProcessResult> {
    const [argv, limits] = this.#prepare(command, options);
    const onStart = (read: () => string): void => options.onStart?.(() => this.#present(read()));
    const result = await this.#shell.run(argv, { ...limits, onStart });
    limits.signal.throwIfAborted();
    await refuseFullDisk(result, this.job.config.folders.cache);
    return this.#presentResult(result);
  }

  async start(command: string, options: CommandOptions = {}): Promise<RunningProcess> {
    const process = await this.#shell.start(...this.#prepare(command, options));
    return {
      ...process,
      outputSoFar: () => this.#present(process.outputSoFar()),
      result: process.result.then((result) => this.#presentResult(result)),
    };
  }

  reach(port: number): Promise<number> {
    if (this.sandbox !== "bubblewrap") return Promise.resolve(port);
    if (!this.#entrances.has(port)) {
      const entrance = Deno.listen({ hostname: "127.0.0.1", port: 0 });
      this.#entrances.set(port, entrance);
      acceptAll(entrance, (connection) => {
        const refuse = (): void => closeQuietly(connection);
        this.#shell.session?.admit(connection, port).catch(refuse) ?? refuse();
      });
    }
    return Promise.resolve(this.#entrances.get(port)!.addr.port);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    using _slot = this.slot;
    this.#entrances.forEach(closeQuietly);
    await this.#shell?.[Symbol.asyncDispose]();
    this.tree[Symbol.dispose]();
  }
}
