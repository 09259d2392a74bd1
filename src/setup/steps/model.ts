import type { LexError } from "../../core/errors.ts";
import { formatBytes } from "../../core/units.ts";
import { byPreference, catalogEntry, sameModel } from "../../model/choice/catalog.ts";
import { chooseModel } from "../../model/choice/choose.ts";
import { runsHere } from "../../model/servers/endpoint.ts";
import { hasCode, serverError } from "../../model/errors.ts";
import { serverDown } from "../../model/servers/failures.ts";
import { apiOf, chatModels } from "../../model/servers/registry.ts";
import { ollamaVersion } from "../../model/servers/managed_server.ts";
import type { ModelInfo } from "../../model/model.ts";
import { isUnreachable } from "../download.ts";
import { type Finding, finding } from "../finding.ts";
import { remember } from "../footprint.ts";
import { hasRoom } from "../../machine/disk.ts";
import { type Adopted, adoptModel } from "../models/adopt.ts";
import { isOlder } from "../../model/servers/ollama.ts";
import { overriddenWarning } from "../overriding.ts";
import { FIT_WORDS, place, type Ranked, rankModels, shapeOf, whyFirst } from "../../model/choice/fit.ts";
import type { Setup } from "./options.ts";

const CHOICES_SHOWN = 5;
/** A slower model is not worth gigabytes that the user did not choose. */
const MIN_TOKENS_PER_SECOND = 3;

export interface ModelStep {
  findings: Finding[];
  /** Missing when no model is ready to use. */
  adopted?: Adopted;
}

interface Scene extends Setup {
  /** Undefined when the server is down. */
  version?: string;
  /** Those that fit, best first, and then the rest. */
  installed: ModelInfo[];
  fits(model: ModelInfo): boolean;
}

const isInstalled = ({ installed }: Scene, tag: string): boolean =>
  installed.some(({ name }) => sameModel(name, tag));

/** The ranking, less what this disk or this Ollama cannot take. When that leaves none, the smallest. */
function within(scene: Scene, source: "library" | "hugging_face"): Ranked[] {
  const { job, hardware, version } = scene;
  const ranked = rankModels(hardware, job.config.settings.num_ctx, source);
  const possible = ranked.filter(({ tag, fit, sizeGb, minOllama }) =>
    fit !== "too_big" && !isOlder(version, minOllama) &&
    (isInstalled(scene, tag) || hasRoom(hardware.disk, sizeGb * 1e9))
  );
  return possible.length > 0 ? possible : ranked.sort((a, b) => a.needBytes - b.needBytes).slice(0, 1);
}

/** A catalogued model that is here and fits saves a download, so it is offered first. */
async function pickModel(scene: Scene): Promise<{ tag: string; picked: boolean }> {
  const ranked = within(scene, "library");
  const atHand = scene.installed.find((model) =>
    scene.fits(model) && catalogEntry(model.name) && !catalogEntry(model.name)?.lastResort
  );
  const offers = new Map<string, string>();
  if (atHand) offers.set(atHand.name, "installed");
  for (const { tag, sizeGb, fit, tokensPerSecond } of ranked.slice(0, CHOICES_SHOWN)) {
    const cost = isInstalled(scene, tag) ? "installed" : `${formatBytes(sizeGb * 1e9)} download`;
    offers.set(tag, `${cost}, ${FIT_WORDS[fit]}, about ${Math.round(tokensPerSecond)} tokens/s`);
  }
  for (const { name } of scene.installed.slice(0, CHOICES_SHOWN)) {
    if (!offers.has(name)) offers.set(name, "installed");
  }
  const options = Array.from(offers, ([tag, hint]) => ({ value: tag, label: tag, hint }));
  if (!atHand) scene.job.emit({ type: "setup_step", message: whyFirst(ranked[0]!) });
  const question = "Which model should write the code?";
  const picked = scene.dryRun ? undefined : await scene.asker.choose(question, options);
  return { tag: picked ?? options[0]!.value, picked: picked !== undefined };
}

function adopt(scene: Scene, tag: string, ask = true): Promise<Adopted> {
  const { job, endpoint, hardware, asker, skipVerify } = scene;
  const agree = ask ? asker.agree : undefined;
  return adoptModel(job, endpoint, tag, { hardware, measure: !skipVerify, agree });
}

/** When the library cannot supply the model that setup offered: what is installed, else an import from Hugging Face. */
async function withoutLibrary(scene: Scene, cause: LexError): Promise<Adopted> {
  const say = (message: string): void => scene.job.emit({ type: "setup_step", message });
  say(cause.message);
  if (scene.installed[0]) return await adopt(scene, scene.installed[0].name);
  let last = cause;
  const bearable = within(scene, "hugging_face").filter((model) =>
    model.tokensPerSecond >= MIN_TOKENS_PER_SECOND
  );
  for (const { tag } of bearable) {
    say(`Trying ${tag} from Hugging Face`);
    try {
      return await adopt(scene, tag);
    } catch (error) {
      // A proxy may list a model, and then refuse its files.
      const refused = isUnreachable(error) && /HTTP 40[134]$/.test(error.message);
      if (!refused && !hasCode(error, "model_missing")) throw error;
      say((last = error).message);
    }
  }
  throw serverError("model_missing", `No model could be had. ${last.message}`, cause.fix);
}

async function settle(scene: Scene, named: string | undefined): Promise<Adopted> {
  if (named) return await adopt(scene, named);
  const { tag, picked } = await pickModel(scene);
  try {
    return await adopt(scene, tag, !picked);
  } catch (error) {
    if (!hasCode(error, "library_unreachable", "model_missing") || isInstalled(scene, tag)) throw error;
    return await withoutLibrary(scene, error);
  }
}

async function survey(setup: Setup): Promise<Scene> {
  const { job, endpoint, hardware } = setup;
  const version = await ollamaVersion(endpoint.url, job.signal);
  const fits = (info: ModelInfo): boolean =>
    !runsHere(endpoint) || place(shapeOf(info), hardware, job.config.settings.num_ctx).fit !== "too_big";
  const installed = version ? byPreference(await chatModels(endpoint, job.signal), fits) : [];
  return { ...setup, version, installed, fits };
}

/** The model named by the flag or the configuration, else one chosen for this machine, got and saved. */
export async function modelStep(setup: Setup): Promise<ModelStep> {
  const { job, endpoint, model: flagged, skipPull, dryRun } = setup;
  const configured = job.config.settings.model;
  const scene = await survey(setup);
  let named = flagged ?? configured;
  const canPull = apiOf(endpoint).pull !== undefined;
  if (!canPull) named = (await chooseModel(job, { pinned: flagged })).model.name;
  else if (skipPull) named ??= scene.installed[0]?.name;
  const present = !canPull || (named !== undefined && isInstalled(scene, named));

  if (skipPull && !present) {
    if (flagged && !dryRun) await remember(job, "model", flagged);
    const fix = `Run \`lex switch ${named ?? within(scene, "library")[0]!.tag}\` to get it.`;
    return { findings: [finding("model", "skipped", `${named ?? "a model"} was not pulled`, fix)] };
  }
  if (dryRun) {
    const tag = named ?? (await pickModel(scene)).tag;
    const sizeGb = catalogEntry(tag)?.sizeGb;
    const pull = `pull ${tag}${sizeGb ? ` (${formatBytes(sizeGb * 1e9)})` : ""}`;
    return {
      findings: [finding("model", "planned", present || isInstalled(scene, tag) ? `use ${tag}` : pull)],
    };
  }
  if (canPull && !scene.version) throw serverDown(endpoint);

  const adopted = await settle(scene, named);
  const warnings = [...adopted.warnings];
  if (flagged || !configured) {
    await remember(job, "model", adopted.model);
    warnings.push(...[overriddenWarning(job.config, "model")].filter((warning) => warning !== undefined));
  }
  job.config.settings.model = adopted.model;
  const speed = adopted.tokensPerSecond ? `, ${adopted.tokensPerSecond} tokens/s` : "";
  const findings = warnings.map((warning) => finding("model", "warning", warning));
  return { adopted, findings: [finding("model", "ok", adopted.model + speed), ...findings] };
}
