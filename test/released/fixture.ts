import { createHash } from "node:crypto";
import { basename, join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { runCli } from "../../src/cli/run_cli.ts";
import { Project } from "../support/project.ts";
import { ScriptedServer } from "../support/scripted_server.ts";
import { cliOf } from "./cli.ts";

/** The folder that held `repo`, `home` and `lex` when the fixtures were recorded. */
export const RECORDED_IN = "/tmp/lex-released";

export const fixtureUrl = (name: string) => new URL(`fixtures/${name}`, import.meta.url);

export const readFixture = async (name: string) =>
  JSON.parse(await Deno.readTextFile(fixtureUrl(`${name}.json`)));

/** A scripted embedding model, for which texts about deploying are close to each other. */
export function serveEmbeddings(server: ScriptedServer): void {
  server.models.push({ name: "embed:1m", capabilities: ["embedding"] });
  server.routes["/api/embed"] = async (request) => {
    const { input } = await request.json() as { input: string[] };
    return Response.json({ embeddings: input.map((text) => /deploy|ship/i.test(text) ? [1, -1] : [-1, 1]) });
  };
}

function moved(text: string, folder: string, isJson: boolean): string {
  return text.replace(new RegExp(`${RECORDED_IN}([\\w./-]*)`, "g"), (_, rest) => {
    const path = join(folder, rest);
    return isJson ? JSON.stringify(path).slice(1, -1) : path;
  });
}

async function restoreChats({ lexHome, root }: Project): Promise<void> {
  const path = join(lexHome, "chats.db");
  await Deno.writeFile(path, await Deno.readFile(fixtureUrl("chats.db")));
  const database = new DatabaseSync(path);
  for (const table of ["chats", "checkpoints", "prompts", "approvals", "facts", "spaces"]) {
    database.prepare(`UPDATE ${table} SET root = ?`).run(root);
  }
  database.close();
}

/** Lays a fixture out in a scratch folder, with today's lex and a scripted model to act on it. */
export async function restore(name: string) {
  const { files, modes, ...facts } = await readFixture(name);
  const server = new ScriptedServer();
  const project = await Project.create({}, server);
  const { folder, root } = project;
  for (const [path, text] of Object.entries<string>(files)) {
    // The index of repositories names each entry by the hash of its root.
    const entry = `${createHash("sha256").update(root).digest("hex").slice(0, 16)}.json`;
    const place = path.startsWith("lex/repositories/") ? path.replace(basename(path), entry) : path;
    // Files outside lex's own folder keep their bytes, since lex holds hashes of them.
    const content = path.startsWith("lex/") ? moved(text, folder, /\.jsonl?$/.test(path)) : text;
    await project.write({ [`../${place}`]: content });
    if (modes[path] && Deno.build.os !== "windows") await Deno.chmod(join(folder, place), modes[path]);
  }
  if (name === "chat") await restoreChats(project);
  return {
    ...cliOf(runCli, project),
    project,
    server,
    /** What the released lex said about these files, and what the recorder noted. */
    facts: JSON.parse(moved(JSON.stringify(facts), folder, true)),
    async [Symbol.asyncDispose]() {
      await server[Symbol.asyncDispose]();
      await project[Symbol.asyncDispose]();
    },
  };
}
