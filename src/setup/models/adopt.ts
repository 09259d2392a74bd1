import { invalid } from "../../core/errors.ts";
import type { Job } from "../../core/job.ts";
import { isHuggingFace } from "../../model/choice/catalog.ts";
import { modelFrom, refuseCloudName } from "../../model/choice/choose.ts";
import type { Endpoint, ModelInfo } from "../../model/model.ts";
import type { Hardware } from "../../machine/hardware.ts";
import { parseHubName } from "./hub_files.ts";
import { measureSpeed } from "./measure.ts";
import { installedModel, obtainModel } from "./obtain.ts";
import { modelWarnings } from "./warnings.ts";

export interface Adopted {
  model: string;
  sizeBytes: number;
  /** Whether it had to be downloaded. */
  pulled: boolean;
  tokensPerSecond?: number;
  warnings: string[];
}

/** Refuses, before anything is asked of a server, what can be no local model's name. */
export function checkTag(tag: string): void {
  refuseCloudName(tag);
  if (isHuggingFace(tag)) parseHubName(tag);
  else if (!/^[\w./][^\s\p{C}]{0,300}$/u.test(tag)) {
    throw invalid(
      `${JSON.stringify(tag)} is not a model's tag`,
      "Write it like qwen3.5:9b; `lex models` lists some.",
    );
  }
}

/** Makes a model ready to use: gets it if it is missing, warns of what may go wrong, and measures it. */
export async function adoptModel(
  job: Job,
  endpoint: Endpoint,
  tag: string,
  options: { hardware: Hardware; measure: boolean; agree?: (question: string) => Promise<boolean> },
): Promise<Adopted> {
  checkTag(tag);
  const warnings: string[] = [];
  const warnAbout = async (info?: ModelInfo): Promise<void> => {
    for (const message of await modelWarnings(job, endpoint, options.hardware, tag, info)) {
      if (warnings.includes(message)) continue;
      warnings.push(message);
      job.emit({ type: "warning", message });
    }
  };
  const installed = await installedModel(job, endpoint, tag);
  if (!installed) await warnAbout();
  const info = installed ?? await obtainModel(job, endpoint, tag, options);
  const model = modelFrom(job, endpoint, info);
  await warnAbout(info);
  const tokensPerSecond = options.measure ? await measureSpeed(job, model) : undefined;
  return { model: model.name, sizeBytes: info.sizeBytes, pulled: !installed, tokensPerSecond, warnings };
}
