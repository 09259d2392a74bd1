import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import type { Candidate } from "../../src/candidate/candidate.ts";
import { type CandidateOptions, openCandidate } from "../../src/candidate/open.ts";
import { entriesOf } from "../../src/candidate/plain_files.ts";
import type { Grants } from "../../src/core/config/settings.ts";
import { runProcess, shellArgv } from "../../src/core/process.ts";
import { type Files, Project } from "../support/project.ts";
import { CANDIDATE_KINDS, LANDLOCK_KIND } from "../support/sandbox.ts";

export type Kind = (typeof CANDIDATE_KINDS)[number] | typeof LANDLOCK_KIND;
export type Open = (options?: CandidateOptions & { grants?: Partial<Grants> }) => Promise<Candidate>;

export const CONFINED_KINDS = CANDIDATE_KINDS.filter(({ name }) => name !== "unconfined");
/** The same, and the fallback, which must confine as they do. */
export const SANDBOXES = [...CONFINED_KINDS, LANDLOCK_KIND];
export const EVERY_KIND = [...CANDIDATE_KINDS, LANDLOCK_KIND];

export const bytes = (text: string) => new TextEncoder().encode(text);
export const text = (content: Uint8Array | null) => content && new TextDecoder().decode(content);
export const change = (path: string, after: string | null) => ({
  path,
  before: null,
  after: after === null ? null : bytes(after),
});

/** Makes bubblewrap fail as it does in a container, so that this version of Landlock is used. */
export async function useLandlock(project: Project, version: number) {
  const folder = join(project.folder, "container", "programs");
  await put(join(folder, "bwrap"), "#!/bin/sh\necho 'bwrap: no namespaces' >&2; exit 1\n", 0o755);
  Object.assign(project.env, { PATH: `${folder}:${project.env.PATH}`, LEX_LANDLOCK: String(version) });
}

/** Defines one test for each kind of candidate, on a new project. */
export function testKinds(
  name: string,
  { kinds = CANDIDATE_KINDS, files = {}, ignore = false }: {
    kinds?: readonly Kind[];
    files?: Files;
    ignore?: boolean;
  },
  body: (project: Project, open: Open, kind: Kind) => Promise<void>,
) {
  for (const kind of kinds) {
    Deno.test(`${kind.name} candidate ${name}`, {
      ignore: ignore || kind.ignore || Deno.build.os === "windows",
    }, async () => {
      await using project = await Project.create(files);
      if ("landlock" in kind) await useLandlock(project, kind.landlock);
      const open: Open = async ({ grants, ...options } = {}) => {
        const granted = { [project.root]: { ports: [], env: [], read: [], write: [], ...grants } };
        return await openCandidate(await project.job({ ...kind.settings, grants: granted }), options);
      };
      await body(project, open, kind);
    });
  }
}

/** The output of a command that must succeed in the candidate. */
export async function outputOf(candidate: Candidate, command: string) {
  const { code, output } = await candidate.run(command);
  assert.equal(code, 0, `${command}\n${output}`);
  return output;
}

/** Runs a command as the user would, outside any candidate. */
export async function onHost(project: Project, command: string, env = project.env) {
  const { code, output } = await runProcess(shellArgv(command), { cwd: project.root, env });
  assert.equal(code, 0, `${command}\n${output}`);
  return output;
}

export async function put(path: string, content: string, mode?: number) {
  await Deno.mkdir(dirname(path), { recursive: true });
  await Deno.writeTextFile(path, content, { mode });
}

/** A command that runs for ever, and a count of the processes that it has on this machine. */
export function sleeper() {
  const seconds = `${100_000 + Math.floor(Math.random() * 1e8)}`;
  const count = () =>
    entriesOf("/proc").filter(({ name }) => {
      try {
        return Deno.readTextFileSync(`/proc/${name}/cmdline`) === `sleep\0${seconds}\0`;
      } catch {
        return false;
      }
    }).length;
  return { command: `sleep ${seconds}`, count };
}

/** A server on the host's loopback that counts its requests. */
export function hostService(answer = "from the host") {
  const served = { requests: 0 };
  const server = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {} },
    () => (served.requests++, new Response(answer)),
  );
  return Object.assign(served, { port: server.addr.port, [Symbol.asyncDispose]: () => server.shutdown() });
}

/** Prints what a port of the loopback answers. */
export const get = (port: number, host = "127.0.0.1") =>
  `bash -c 'exec 3<>/dev/tcp/${host}/${port} && printf "GET / HTTP/1.0\\r\\nHost: x\\r\\n\\r\\n" >&3 && cat <&3'`;
