import { createHash } from "node:crypto";
import { join } from "node:path";
import { zstdCompressSync } from "node:zlib";
import { create, WriteEntry } from "tar";
import { shellQuote } from "../../src/core/platform.ts";
import { stopServer } from "../../src/model/servers/managed_server.ts";
import { freeAddress } from "./free_port.ts";
import { Project } from "./project.ts";
import type { ScriptedServer } from "./scripted_server.ts";

/** The stand-in programs are shell scripts, and other systems keep an Ollama outside PATH. */
export const onLinux = { ignore: Deno.build.os !== "linux" };

export const sha256 = (bytes: Uint8Array) => createHash("sha256").update(bytes).digest("hex");

const SERVE = `const [hostname, port] = Deno.env.get("OLLAMA_HOST").split(":");
Deno.serve({ hostname, port: Number(port) }, () => Response.json({ version: "0.32.15", models: [], env: Deno.env.toObject() }));`;

/** Answers every request with a version, no models, and the environment that it was started in. */
export const FAKE_OLLAMA = `#!/bin/sh\nexec ${shellQuote(Deno.execPath())} eval ${shellQuote(SERVE)}\n`;

export type TarEntry = [path: string, content: string | { link: string } | { hardLink: string }];

export async function tarOf(entries: TarEntry[]): Promise<Uint8Array<ArrayBuffer>> {
  const written = entries.map(([path, content]) => {
    if (typeof content === "string") return new WriteEntry({ path, mode: 0o755 }, content);
    return "link" in content
      ? new WriteEntry({ path, type: "SymbolicLink", linkpath: content.link })
      : new WriteEntry({ path, type: "Link", linkpath: content.hardLink });
  });
  return await new Response(create({ preservePaths: true }, written)).bytes();
}

export const tarZstOf = async (entries: TarEntry[]) => new Uint8Array(zstdCompressSync(await tarOf(entries)));

/** A web server for downloads, which can misbehave. */
export class FileHost implements AsyncDisposable {
  readonly files: Record<string, Uint8Array> = {};
  /** Each GET, with its range. */
  readonly requests: { path: string; range: string | null; authorization: string | null }[] = [];
  /** No byte of a file from this offset on is sent: the connection breaks, or with `stall` goes silent. */
  cutAt = Infinity;
  stall = false;
  honoursRanges = true;
  redirectTo?: string;
  readonly #stop = new AbortController();
  readonly #server = Deno.serve(
    { hostname: "127.0.0.1", port: 0, signal: this.#stop.signal, onListen() {} },
    (request) => this.#answer(request),
  );

  get url(): string {
    return `http://127.0.0.1:${this.#server.addr.port}`;
  }

  /** Publishes `archive` as Ollama's release for every kind of Linux machine, and an empty overlay for each GPU. */
  async release(archive: Uint8Array): Promise<void> {
    const overlay = await tarZstOf([["lib/ollama/overlay", ""]]);
    const names = ["amd64", "arm64", "amd64-rocm", "arm64-jetpack5", "arm64-jetpack6"];
    const lines = names.map((name) => {
      const file = `ollama-linux-${name}.tar.zst`;
      return `${sha256(this.files[`/${file}`] = name.includes("-") ? overlay : archive)}  ./${file}\n`;
    });
    this.files["/sha256sum.txt"] = new TextEncoder().encode(lines.join(""));
  }

  /** Publishes a repository as Hugging Face does. */
  hub(repository: string, files: Record<string, string>): void {
    const listing = Object.entries(files).map(([path, text]) => {
      const bytes = this.files[`/${repository}/resolve/main/${path}`] = new TextEncoder().encode(text);
      return { path, size: bytes.length, oid: sha256(bytes).slice(0, 40), lfs: { oid: sha256(bytes) } };
    });
    this.files[`/api/models/${repository}/tree/main`] = new TextEncoder().encode(JSON.stringify(listing));
  }

  #answer({ url, method, headers: asked }: Request): Response {
    const path = new URL(url).pathname;
    const range = asked.get("range");
    if (method === "GET") this.requests.push({ path, range, authorization: asked.get("authorization") });
    if (this.redirectTo) return Response.redirect(this.redirectTo + path, 302);
    const file = this.files[path];
    if (!file) return new Response("not found", { status: 404 });
    const start = this.honoursRanges ? Number(/\d+/.exec(range ?? "")?.[0] ?? 0) : 0;
    if (start > 0 && start >= file.length) return new Response(null, { status: 416 });
    const headers = new Headers({ "content-length": String(file.length - start) });
    if (start > 0) headers.set("content-range", `bytes ${start}-${file.length - 1}/${file.length}`);
    const body = new ReadableStream({
      start: (stream) => {
        stream.enqueue(file.slice(start, this.cutAt));
        if (!this.stall || this.cutAt >= file.length) stream.close();
      },
    });
    return new Response(body, { status: start > 0 ? 206 : 200, headers });
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#stop.abort();
    await this.#server.finished;
  }
}

/** A machine with nothing on its PATH. */
export class BareMachine implements AsyncDisposable {
  private constructor(readonly project: Project) {}

  static async create(server?: { url: string }): Promise<BareMachine> {
    const project = await Project.create({}, server ?? { url: freeAddress() });
    await Deno.mkdir(project.env.PATH = join(project.folder, "bin"));
    return new BareMachine(project);
  }

  /** Puts a shell script on the PATH. */
  async install(name: string, script: string): Promise<string> {
    const path = join(this.project.env.PATH!, name);
    await Deno.writeTextFile(path, script, { mode: 0o755 });
    return path;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.project.job().then(stopServer, () => {});
    await this.project[Symbol.asyncDispose]();
  }
}

/** Lets a scripted server pull, copy, import and delete models. A pull answers with `pull`'s lines, if it is given. */
export function serveLibrary(server: ScriptedServer, pull?: object[]) {
  const seen = {
    pulls: [] as string[],
    blobs: new Map<string, string>(),
    created: [] as Record<string, unknown>[],
    /** The answer to an import of safetensors alone. */
    withoutTokenizer: [{ status: "converting model" }, { error: "unknown tokenizer format" }] as object[],
  };
  const lines = (records: object[]) =>
    new Response(records.map((record) => `${JSON.stringify(record)}\n`).join(""));
  server.routes["/api/pull"] = async (request) => {
    const { model } = await request.json();
    seen.pulls.push(model);
    if (pull) return lines(pull);
    server.models.push({ name: model });
    const layer = { status: "pulling 1a2b", digest: "sha256:1a2b", total: 2e6 };
    return lines([{ status: "pulling manifest" }, layer, { ...layer, completed: 2e6 }, {
      status: "success",
    }]);
  };
  server.routes["/api/copy"] = async (request) => {
    server.models.push({ name: (await request.json()).destination });
    return new Response();
  };
  server.routes["/api/delete"] = async (request) => {
    const { model } = await request.json();
    server.models = server.models.filter(({ name }) => name !== model);
    return new Response();
  };
  server.routes["/api/create"] = async (request) => {
    const asked = await request.json();
    const converts = "model.safetensors" in asked.files;
    if (converts && !("tokenizer.json" in asked.files)) return lines(seen.withoutTokenizer);
    seen.created.push(asked);
    server.models.push({ name: `${asked.model}:latest` });
    return lines([{ status: converts ? "converting model" : "parsing GGUF" }, { status: "success" }]);
  };
  server.routes["/api/blobs/*"] = async (request) => {
    const digest = request.url.split("/").at(-1)!;
    if (request.method === "POST") seen.blobs.set(digest, await request.text());
    return new Response(null, { status: seen.blobs.has(digest) ? 200 : 404 });
  };
  return seen;
}
