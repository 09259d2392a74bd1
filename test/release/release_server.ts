import { Buffer } from "node:buffer";
import { join } from "node:path";
import { packRelease } from "../../scripts/release/pack.ts";
import { scratchFolder } from "../../scripts/release/project.ts";
import { TARGETS } from "../../scripts/release/targets.ts";

/** What stands in for the binary of a release: a script that knows its version and its target. */
export const standIn = (version: string, triple: string) => `#!/bin/sh\n# ${triple}\necho ${version}\n`;

/** The files that `deno task package` makes, around stand-ins for the binaries. */
export async function packedRelease(version: string, repository: string | undefined, program = standIn) {
  await using scratch = await scratchFolder();
  const [app, dist] = [join(scratch.path, "app"), join(scratch.path, "dist")];
  await Deno.mkdir(app);
  await Deno.writeTextFile(join(app, "LICENSE"), "MIT");
  for (const { triple, binary } of TARGETS) {
    await Deno.mkdir(join(dist, triple), { recursive: true });
    await Deno.writeTextFile(join(dist, triple, binary), program(version, triple));
  }
  const names = await packRelease({ version, repository, license: "MIT" }, app, dist);
  return new Map(names.map((name) => [name, Buffer.from(Deno.readFileSync(join(dist, "release", name)))]));
}

/** Serves releases on loopback, at the paths where GitHub has them. */
export class ReleaseServer implements AsyncDisposable {
  readonly files = new Map<string, Buffer>();
  readonly #server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, (request) => {
    const body = this.files.get(new URL(request.url).pathname);
    return new Response(body, { status: body ? 200 : 404 });
  });
  readonly url = `http://127.0.0.1:${this.#server.addr.port}`;

  async publish(version: string, program = standIn) {
    const files = await packedRelease(version, this.url, program);
    for (const [name, bytes] of files) {
      this.files.set(`/releases/download/v${version}/${name}`, bytes);
      this.files.set(`/releases/latest/download/${name}`, bytes);
    }
    return files;
  }

  /** Changes, or with undefined removes, the files of the latest release whose names match. */
  spoil(pattern: RegExp, bytes: Buffer | undefined) {
    for (const path of this.files.keys()) {
      if (!path.includes("/latest/") || !pattern.test(path)) continue;
      if (bytes) this.files.set(path, bytes);
      else this.files.delete(path);
    }
  }

  [Symbol.asyncDispose]() {
    return this.#server.shutdown();
  }
}
