import assert from "node:assert/strict";
import { join } from "node:path";
import { parseAddress } from "../../src/core/config/address.ts";
import { lexFolders } from "../../src/core/config/folders.ts";
import { lock } from "../../src/core/lock.ts";
import { killTree, runProcess } from "../../src/core/process.ts";
import { managedServer } from "../../src/model/servers/managed_server.ts";
import { findConda } from "../../src/setup/conda.ts";
import { freeAddress } from "./free_port.ts";
import { type Files, LEX_ARGV, Project } from "./project.ts";
import { TOOLS } from "./tools/install.ts";

/** Weak, but quick to get, and able to pass an easy packet on two cores. */
const LIVE_MODEL = "hf:HuggingFaceTB/SmolLM2-1.7B-Instruct";
const CACHE = join(TOOLS, "live");
const SETUP_MS = 30 * 60_000;
const RUN_MS = 30 * 60_000;
const MAX_RUNS = 6;
/** The statuses that say that the model did badly, and lex did not. */
export const MODELS_FAULT = ["failed", "no_code", "unchanged", "cannot"];

export interface Live extends Disposable {
  url: string;
  model: string;
  /** Passed to another process, these make its `liveModel` this one. */
  env: Record<string, string>;
}

const live = (url: string, model: string, stop = () => {}): Live => ({
  url,
  model,
  env: { LEX_LIVE_HOST: url, LEX_LIVE_MODEL: model },
  [Symbol.dispose]: stop,
});

/** The environment in which `lex setup` reaches the outside as this machine does, but keeps to `project`'s folders. */
export async function withNetwork(project: Project): Promise<Record<string, string | undefined>> {
  const outside = Deno.env.toObject();
  const network = Object.entries(outside).filter(([name]) =>
    /proxy$|cert|ca_bundle|^HF_ENDPOINT$/i.test(name)
  );
  return {
    ...project.env,
    HF_ENDPOINT: undefined,
    // conda-forge's Ollama is a twentieth of the size of the official archive.
    LEX_OLLAMA_DOWNLOAD_URL: await findConda(outside) ? freeAddress() : outside.LEX_OLLAMA_DOWNLOAD_URL,
    ...Object.fromEntries(network),
  };
}

/**
 * A real server and model: those that LEX_LIVE_HOST and LEX_LIVE_MODEL name, or else ones that lex's own setup
 * provides on a free port, kept under `.tools/`. Disposing of it stops a server that it started.
 */
export async function startLive(): Promise<Live> {
  const [host, model] = ["LEX_LIVE_HOST", "LEX_LIVE_MODEL"].map((name) => Deno.env.get(name));
  if (host && model) return live(parseAddress(host, "LEX_LIVE_HOST"), model);
  if (host) throw new Error("LEX_LIVE_HOST is set, so LEX_LIVE_MODEL must name a model that it has");

  using stack = new DisposableStack();
  stack.use(await lock(join(CACHE, "lock")));
  await using project = await Project.create();
  const folders = { HOME: CACHE, USERPROFILE: CACHE, LEX_HOME: join(CACHE, "lex") };
  const env = { ...await withNetwork(project), ...folders, OLLAMA_HOST: freeAddress() };
  const args = [
    "setup",
    "--yes",
    "--json",
    "--agents",
    "none",
    "--skip-verify",
    "--model",
    model ?? LIVE_MODEL,
  ];
  const result = await runProcess([...LEX_ARGV, ...args], { env, cwd: project.root, timeoutMs: SETUP_MS });
  const server = await managedServer(lexFolders(env));
  if (server?.url === env.OLLAMA_HOST) stack.defer(() => killTree(server.pid));
  if (result.code !== 0) throw new Error(`lex setup could not provide a live model:\n${result.output}`);
  const held = stack.move();
  return live(env.OLLAMA_HOST, JSON.parse(result.stdout).model, () => held.dispose());
}

let shared: Promise<Live> | undefined;

/** The real server for this test file, started at the first call and stopped when the file ends. */
export function liveModel(): Promise<Live> {
  return shared ??= startLive().then((started) => {
    addEventListener("unload", () => started[Symbol.dispose]());
    return started;
  });
}

/** A scratch repository whose lex uses the real model. */
export async function liveProject(files: Files = {}): Promise<Project> {
  const { url, model } = await liveModel();
  const project = await Project.create(files, { url });
  project.env.LEX_MODEL = model;
  return project;
}

/**
 * Runs a command with `--apply` until the model gets it right, and gives that receipt. A weak model fails even an
 * easy task now and then, and at a low temperature in the same way again, so each further run samples more freely.
 */
export async function untilVerified(project: Project, ...args: string[]) {
  const [before, receipts] = [await project.snapshot(), [] as unknown[]];
  while (receipts.length < MAX_RUNS) {
    if (receipts.length > 0) await project.configure(`temperature: ${0.3 + receipts.length / 10}\n`);
    const { stdout, output } = await project.start([...args, "--apply", "--json"], { timeoutMs: RUN_MS })
      .result;
    const receipt = JSON.parse(stdout);
    if (receipt.status === "verified") return receipt;
    assert.ok(MODELS_FAULT.includes(receipt.status), output);
    assert.deepEqual(await project.snapshot(), before, "A run that failed changed the files");
    receipts.push(receipt);
  }
  assert.fail(`No run was verified:\n${JSON.stringify(receipts, null, 1)}`);
}
