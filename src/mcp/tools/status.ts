import { z } from "zod";
import { buildReport, savingsLine } from "../../run/cost/report.ts";
import { readiness } from "../../setup/readiness.ts";
import { root, tool } from "../tool.ts";

export const status = tool({
  name: "status",
  description: "Readiness and savings.",
  input: z.strictObject({ root }),
  readOnly: true,
  async run({ job }) {
    const [{ line, model }, report] = await Promise.all([readiness(job), buildReport(job)]);
    const speed = report.models.find((each) => each.model === model)?.tokensPerSecond;
    const pace = speed && `It has written ${speed.toFixed(1)} tokens/s here, reading included.`;
    return { text: [line, pace, savingsLine(report)].filter(Boolean).join("\n") };
  },
});
