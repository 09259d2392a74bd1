import type { Job } from "../../core/job.ts";
import { CATALOG_DATE, catalogEntry, isHuggingFace, sameModel } from "../../model/choice/catalog.ts";
import { configuredEndpoint } from "../../model/servers/endpoint.ts";
import { chatModels } from "../../model/servers/registry.ts";
import { type Measured, readMeasured } from "../../model/choice/measured.ts";
import type { Hardware } from "../../machine/hardware.ts";
import { thisMachine } from "../machine.ts";
import { place, type Placement, rankModels, shapeOf, whyFirst } from "../../model/choice/fit.ts";

export interface SurveyedModel extends Placement {
  tag: string;
  sizeGb: number;
  evidence?: string;
  catalogued: boolean;
  installed: boolean;
  current: boolean;
  /** From `lex bench`. Its speed then stands in place of the estimate. */
  measured?: Measured;
}

export interface ModelSurvey {
  catalogDate: string;
  hardware: Hardware;
  numCtx: number;
  /** Whether the server could be asked what is installed. */
  serverAnswered: boolean;
  why: string;
  /** The catalog in rank order, and then the other installed models. */
  models: SurveyedModel[];
}

/** With `all`, also the models that do not fit, and those that setup imports from Hugging Face. */
export async function surveyModels(job: Job, all: boolean): Promise<ModelSurvey> {
  const { num_ctx: numCtx, model: current } = job.config.settings;
  const [hardware, listed] = await Promise.all([
    thisMachine(job),
    chatModels(configuredEndpoint(job), job.signal).catch(() => job.signal.throwIfAborted()),
  ]);
  const installed = listed ?? [];
  const ranked = rankModels(hardware, numCtx);
  const others = installed.filter(({ name }) => !catalogEntry(name))
    .map((info) => ({ tag: info.name, ...shapeOf(info), ...place(shapeOf(info), hardware, numCtx) }));
  const models = [...ranked, ...rankModels(hardware, numCtx, "hugging_face"), ...others]
    .map(({ tag, sizeGb, needBytes, fit, tokensPerSecond }): SurveyedModel => ({
      tag,
      sizeGb,
      needBytes: Math.round(needBytes),
      fit,
      tokensPerSecond: Math.round(tokensPerSecond * 10) / 10,
      evidence: catalogEntry(tag)?.evidence,
      catalogued: catalogEntry(tag) !== undefined,
      installed: installed.some(({ name }) => sameModel(name, tag)),
      current: current !== undefined && sameModel(tag, current),
    }))
    .filter((model) => all || model.installed || (model.fit !== "too_big" && !isHuggingFace(model.tag)));
  for (const model of models.filter(({ installed }) => installed)) {
    model.measured = await readMeasured(job.config.folders, configuredEndpoint(job), model.tag);
    model.tokensPerSecond = model.measured?.tokensPerSecond ?? model.tokensPerSecond;
  }
  return {
    catalogDate: CATALOG_DATE,
    hardware,
    numCtx,
    serverAnswered: Boolean(listed),
    why: whyFirst(ranked[0]!),
    models,
  };
}
