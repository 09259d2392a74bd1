import assert from "node:assert/strict";
import { join } from "node:path";
import { ifExists, writeAtomically } from "../../src/core/files.ts";
import { runProcess } from "../../src/core/process.ts";
import { installedName, sameModel } from "../../src/model/choice/catalog.ts";
import { askJson } from "../../src/model/servers/http.ts";
import { deleteModel } from "../../src/model/servers/ollama_library.ts";
import { listModels } from "../../src/model/servers/registry.ts";
import { liveModel, withNetwork } from "./live.ts";
import { LEX_ARGV, Project } from "./project.ts";
import { TOOLS } from "./tools/install.ts";

const TINY = "hf:HuggingFaceTB/SmolLM2-135M-Instruct";
const WEIGHTS = join(TOOLS, "live", "smollm2-135m.gguf");

/** The path of a small, real GGUF. Its makers publish none, so Ollama converts their weights, once. */
export async function tinyWeights() {
  if (await ifExists(Deno.stat(WEIGHTS))) return WEIGHTS;
  const endpoint = { api: "ollama" as const, url: (await liveModel()).url };
  await using project = await Project.create({}, endpoint);
  const model = installedName(TINY);
  const wasThere = (await listModels(endpoint)).some(({ name }) => sameModel(name, model));
  const args = ["setup", "--yes", "--json", "--agents", "none", "--skip-verify", "--model", TINY];
  const setup = await runProcess([...LEX_ARGV, ...args], {
    cwd: project.root,
    env: await withNetwork(project),
  });
  assert.equal(setup.code, 0, setup.output);
  const { modelfile } = await askJson<{ modelfile: string }>(endpoint, "/api/show", { model });
  await writeAtomically(WEIGHTS, await Deno.readFile(/^FROM (.+)$/m.exec(modelfile)![1]));
  if (!wasThere) await deleteModel(endpoint, model, new AbortController().signal);
  return WEIGHTS;
}
