import { ifExists } from "../../src/core/files.ts";
import { packetWith } from "../../src/packet/packet.ts";
import type { AttemptRecord, RunRecord } from "../../src/run/record/record.ts";
import { Run } from "../../src/run/record/run.ts";
import type { Project } from "./project.ts";

/** A file's new content: null removes it. */
export type Edits = Record<string, string | null | { text: string; mode: number }>;

export const attempt = (status: AttemptRecord["status"], model = "small:1b"): AttemptRecord => (
  { model, status, tokens: { prompt: 500, output: 100 }, modelSeconds: 20, testSeconds: 4 }
);

/** A finished run that proposes `edits` to the project as it is now. It is `verified` unless `fields` says not. */
export async function storeRun(
  project: Project,
  edits: Edits,
  fields: Partial<RunRecord> = {},
): Promise<Run> {
  const files = Object.keys(edits).map((path) => ({ path }));
  const run = await Run.create(project.root, {
    kind: "packet",
    packet: packetWith({ goal: "Change it.", files }, { test: ["exit 0"] }),
  });
  await run.propose(
    await Promise.all(
      Object.entries(edits).map(async ([path, edit]) => ({
        path,
        before: await ifExists(Deno.readFile(project.path(path))),
        after: edit === null ? null : new TextEncoder().encode(typeof edit === "string" ? edit : edit.text),
        mode: typeof edit === "object" ? edit?.mode : undefined,
      })),
    ),
  );
  Object.assign(run.record, {
    status: "verified",
    model: "small:1b",
    attempts: [attempt("verified")],
    ...fields,
  });
  await run.save();
  return run;
}

/** A batch of these runs, whose change is that of the verified ones. */
export async function storeBatch(project: Project, members: Run[]): Promise<Run> {
  const batch = await storeRun(project, {}, {
    kind: "batch",
    attempts: [],
    members: members.map(({ id }) => id),
  });
  const verified = members.filter(({ record }) => record.status === "verified");
  await batch.propose((await Promise.all(verified.map((member) => member.changes()))).flat());
  await batch.save();
  for (const member of members) {
    member.record.batch = batch.id;
    await member.save();
  }
  return batch;
}

/** Every file and folder outside `.lex`, with its mode and content. */
export async function treeOf(project: Project, folder = ""): Promise<Record<string, string>> {
  const tree: Record<string, string> = {};
  for await (const { name, isDirectory } of Deno.readDir(project.path(folder))) {
    const path = folder + name;
    if (path === ".lex") continue;
    const mode = ((await Deno.lstat(project.path(path))).mode! & 0o777).toString(8);
    if (isDirectory) Object.assign(tree, { [`${path}/`]: "" }, await treeOf(project, `${path}/`));
    else tree[path] = `${mode} ${await project.read(path)}`;
  }
  return tree;
}
