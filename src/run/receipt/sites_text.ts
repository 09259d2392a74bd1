import { estimateTokens, plural, withinTokens } from "../../core/text.ts";
import type { RunRecord, SitesRecord } from "../record/record.ts";
import { EXIT_CODES } from "../../core/status.ts";
import { formatDuration } from "../../core/units.ts";
import { nextStep, receiptOf } from "./receipt.ts";

const MAX_LEFT_TOKENS = 180;
const MAX_SITE_TOKENS = 40;

/** Such as "41 of 44 findings fixed in 12 files: 22 by ruff, 11 replayed, 8 by the model." */
function sitesLine({ kind, files }: RunRecord, { found, done, by, fixer, ofTests }: SitesRecord): string {
  if (found === 0 || ofTests) return "";
  const [noun, verb] = kind === "fix" ? ["finding", "fixed"] : ["site", "changed"];
  const count = `${done < found ? `${done} of ` : ""}${plural(found, noun)} ${verb}`;
  if (done === 0) return `${count}.`;
  const ways = [[by.rule, `by ${fixer ?? "rule"}`], [by.replay, "replayed"], [by.model, "by the model"]];
  return `${count} in ${plural(files.length, "file")}: ${
    ways.filter(([count]) => count).map((way) => way.join(" ")).join(", ")
  }.`;
}

/** As many of the sites that are left as a short receipt has room for. A reason that several share is said once. */
function leftLine(id: string, { left, ofTests }: SitesRecord): string {
  if (left.length === 0) return "";
  const groups = [...Map.groupBy(left, ({ why }) => why)].map(([why, sites]) => ({
    why,
    sites,
    shown: [] as string[],
  }));
  const text = (): string => {
    const more = left.length - groups.reduce((sum, { shown }) => sum + shown.length, 0);
    const parts = groups.filter(({ shown }) => shown.length > 0)
      .map(({ why, shown }) =>
        `${shown.join(", ")} (${withinTokens(why.replace(/\s+/g, " "), MAX_SITE_TOKENS)})`
      );
    return `${ofTests ? "Likeliest" : "Left"}: ${parts.join("; ")}${
      more > 0 ? `; ${more} more in \`lex show ${id}\`` : ""
    }`;
  };
  // One from each reason in turn, so that a long list does not hide the others.
  for (let index = 0; groups.some(({ sites }) => index < sites.length); index++) {
    for (const { sites, shown } of groups.filter(({ sites }) => index < sites.length)) {
      const { path, line, rule } = sites[index]!;
      shown.push(withinTokens(`${path}:${line} ${rule ?? ""}`.trim(), MAX_SITE_TOKENS));
      if (withinTokens(text(), MAX_LEFT_TOKENS) === text()) continue;
      shown.pop();
      return text();
    }
  }
  return text();
}

/** The receipt of a `fix` or a `sweep`. Its size does not follow the number of sites. */
export function sitesText(record: RunRecord, sites: SitesRecord): string {
  const { id, status, applied, seconds, message, warnings } = record;
  const isDone = sites.left.length === 0 && EXIT_CODES[status] === 0;
  const next = nextStep(receiptOf(record), false);
  const warned = withinTokens(warnings.map((warning) => `Warning: ${warning}`).join("\n"), isDone ? 24 : 40);
  const room = isDone ? 60 - estimateTokens(warned) : sites.left.length > 3 ? 90 : 200;
  return [
    `${status}${applied ? ", applied" : ""}: run ${id} (${formatDuration(seconds)})`,
    `${sitesLine(record, sites)} ${withinTokens(message, room)}`.trim(),
    leftLine(id, sites),
    warned,
    next && `Next: ${next}`,
  ].filter(Boolean).join("\n");
}
