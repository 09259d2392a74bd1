import { formatBytes, formatMemory } from "../../core/units.ts";
import { describeHardware } from "../../machine/hardware.ts";
import { type ModelSurvey, surveyModels } from "../../setup/models/survey.ts";
import { FIT_WORDS } from "../../model/choice/fit.ts";
import type { DefineCommand } from "../context.ts";
import { rootOption } from "../flags.ts";
import { table } from "../output.ts";

function surveyText({ hardware, models, why, numCtx, catalogDate, serverAnswered }: ModelSurvey): string {
  const rows = models.map((
    { tag, sizeGb, needBytes, fit, tokensPerSecond, installed, current, measured },
  ) => [
    tag,
    formatBytes(sizeGb * 1e9),
    formatMemory(needBytes),
    FIT_WORDS[fit],
    measured?.tokensPerSecond?.toString() ??
      (fit === "too_big" ? "" : `~${Math.max(1, Math.round(tokensPerSecond))}`),
    [
      installed && "installed",
      current && "in use",
      measured && `passed ${measured.passed} of ${measured.tasks}`,
    ].filter(Boolean).join(", "),
  ]);
  const disk = hardware.disk ? `, ${formatBytes(hardware.disk.freeBytes)} of disk free` : "";
  return [
    `This machine: ${describeHardware(hardware)}${disk}`,
    ...hardware.guesses,
    "",
    table([["MODEL", "SIZE", "MEMORY", "FIT", "TOKENS/S", ""], ...rows]),
    "",
    why,
    `Memory includes ${numCtx} tokens of context. The catalog is from ${catalogDate}.`,
    "Speeds with ~ are estimates. `lex bench` measures an installed model.",
    serverAnswered
      ? "`lex switch TAG` gets a model and makes it the default."
      : "No server answered, so what is installed is not shown. `lex setup` starts one.",
  ].join("\n");
}

const define: DefineCommand = (command, context) =>
  command
    .option("--all", "also those that do not fit, and those from Hugging Face")
    .addOption(rootOption())
    .action(async ({ root, all = false }) => {
      const survey = await surveyModels(await context.job(root), all);
      context.finish({ json: survey, text: surveyText(survey) });
    });

export default define;
