import { Buffer } from "node:buffer";
import { dirname, join, relative } from "node:path";
import type { Settings } from "../../src/core/config/settings.ts";
import type { LexEvent } from "../../src/core/events/event.ts";
import { startProcess } from "../../src/core/process.ts";
import { selfArgv } from "../../src/core/runtime.ts";
import { openJob } from "../../src/run/open_job.ts";
import { toolEnvironment } from "./tools/environment.ts";
import { SHORT_LIVED } from "./v8_flags.ts";

function lexArgv(): string[] {
  const [binary, app] = ["LEX_BIN", "LEX_TEST_APP"].map((name) => Deno.env.get(name));
  if (binary) return [binary];
  if (!app) return selfArgv();
  return [...selfArgv().slice(0, -1).with(-1, join(app, "deno.json")), SHORT_LIVED, join(app, "src/main.js")];
}

/** The program under test: the binary named by LEX_BIN, else the app that the test command built, else the source. */
export const LEX_ARGV = lexArgv();

/** Never Ollama's usual port: a test must not reach a server that it did not start. */
const NO_SERVER = "127.0.0.1:1";

const denoDir = Deno.env.get("DENO_DIR") ??
  JSON.parse(
    new TextDecoder().decode(
      new Deno.Command(Deno.execPath(), { args: ["info", "--json"] }).outputSync().stdout,
    ),
  )
    .denoDir;
Deno.env.set("DENO_DIR", denoDir);

export type Files = Record<string, string | Uint8Array>;

/** A scratch repository with its own home folder and LEX_HOME. */
export class Project implements AsyncDisposable {
  readonly root: string;
  readonly home: string;
  readonly lexHome: string;
  /** The environment that lex gets; a test may add to it. */
  readonly env: Record<string, string | undefined>;
  /** What jobs from `job()` emitted. */
  readonly events: LexEvent[] = [];

  private constructor(readonly folder: string) {
    this.root = join(folder, "repo");
    this.home = join(folder, "home");
    this.lexHome = join(folder, "lex");
    this.env = {
      ...toolEnvironment(this.home),
      LEX_HOME: this.lexHome,
      OLLAMA_HOST: NO_SERVER,
      LEX_OLLAMA_DOWNLOAD_URL: `http://${NO_SERVER}`,
      LEX_OLLAMA_LIBRARY_URL: `http://${NO_SERVER}`,
      HF_ENDPOINT: `http://${NO_SERVER}`,
      // A test that takes bubblewrap away means a machine with no sandbox.
      LEX_LANDLOCK: "0",
      DENO_DIR: denoDir,
      DENO_NO_UPDATE_CHECK: "1",
      NO_COLOR: "1",
    };
  }

  static async create(files: Files = {}, server?: { url: string }): Promise<Project> {
    const project = new Project(await Deno.realPath(await Deno.makeTempDir({ prefix: "lex-test-" })));
    for (const folder of [project.root, project.home, project.lexHome]) await Deno.mkdir(folder);
    if (server) project.env.OLLAMA_HOST = server.url;
    await project.write(files);
    return project;
  }

  path(name: string): string {
    return join(this.root, name);
  }

  async write(files: Files): Promise<void> {
    for (const [name, content] of Object.entries(files)) {
      await Deno.mkdir(dirname(this.path(name)), { recursive: true });
      await Deno.writeFile(
        this.path(name),
        typeof content === "string" ? new TextEncoder().encode(content) : content,
      );
    }
  }

  read(name: string): Promise<string> {
    return Deno.readTextFile(this.path(name));
  }

  /** Writes the user's `config.yaml`. */
  configure(yaml: string): Promise<void> {
    return Deno.writeTextFile(join(this.lexHome, "config.yaml"), yaml);
  }

  /** Every file outside `.lex`, byte for byte as Latin-1 text, to compare before and after. */
  async snapshot(folder = this.root): Promise<Record<string, string>> {
    const files: Record<string, string> = {};
    for await (const entry of Deno.readDir(folder)) {
      const path = join(folder, entry.name);
      const name = relative(this.root, path).replaceAll("\\", "/");
      if (entry.isSymlink) files[name] = `-> ${await Deno.readLink(path)}`;
      else if (entry.isFile) files[name] = Buffer.from(await Deno.readFile(path)).toString("latin1");
      else if (entry.isDirectory && entry.name !== ".lex") Object.assign(files, await this.snapshot(path));
    }
    return files;
  }

  /** A job for calling the core directly. */
  job(flags: Partial<Settings> = {}, signal = new AbortController().signal) {
    const emit = (event: LexEvent) => void this.events.push(event);
    return openJob({ cwd: this.root, root: this.root, flags, env: this.env, signal, emit });
  }

  start(args: string[], options: { input?: string | Uint8Array; cwd?: string; timeoutMs?: number } = {}) {
    return startProcess([...LEX_ARGV, ...args], {
      cwd: this.root,
      env: this.env,
      timeoutMs: 300_000,
      ...options,
    });
  }

  /** Runs the program as a user would. */
  lex(...args: string[]) {
    return this.start(args).result;
  }

  /** As `lex`, with `--json`, and its one value parsed. */
  async json(...args: string[]) {
    const result = await this.lex(...args, "--json");
    try {
      return { ...result, value: JSON.parse(result.stdout) };
    } catch {
      throw new Error(`lex ${args.join(" ")} printed no JSON:\n${result.output}`);
    }
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Deno.remove(this.folder, { recursive: true });
  }
}
