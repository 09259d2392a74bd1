import type { Job } from "../../core/job.ts";
import { clip, plural } from "../../core/text.ts";
import { formatDuration } from "../../core/units.ts";
import { chooseModel } from "../../model/choice/choose.ts";
import { expectedSeconds, readMeasured } from "../../model/choice/measured.ts";
import { hasCode } from "../../model/errors.ts";
import type { Packet } from "../../packet/packet.ts";
import type { SitesOutcome } from "./host.ts";

const MAX_LISTED = 200;
const TYPICAL_TOKENS = { prompt: 200, output: 50 };

/** The model's time for one piece of work, if the server is up and `lex bench` has measured it. */
export async function secondsEach(job: Job, packet: Packet, tokens = TYPICAL_TOKENS): Promise<number | null> {
  try {
    const { model } = await chooseModel(job, { model: packet.model });
    return expectedSeconds(
      await readMeasured(job.config.folders, model.endpoint, model.name),
      tokens,
    );
  } catch (error) {
    if (!hasCode(error, "server_down", "model_missing")) throw error;
    return null;
  }
}

/** Lists the sites by rule, with what would handle each. In a dry run, that is what a site's `why` says. */
export async function previewSites(
  job: Job,
  packet: Packet,
  { sites: { left, found }, filesRead = 0, notes = [] }: SitesOutcome,
  noun: string,
): Promise<{ json: unknown; text: string }> {
  const asked = left.filter(({ why }) => why === "model").length;
  const each = asked > 0 ? await secondsEach(job, packet) : 0;
  const seconds = each === null ? null : Math.ceil(each * asked);
  const groups = [...Map.groupBy(left, ({ rule, why }) => `${rule}\n${why}`).values()].sort((a, b) =>
    b.length - a.length
  );
  const share = Math.max(1, Math.floor(MAX_LISTED / groups.length));
  const lines = groups.flatMap((same) => {
    const { rule, why } = same[0]!;
    const way = why === "model" ? "for the model" : why === "rule" ? "no model needed" : why;
    return [
      `${rule || "Matches"}: ${same.length}, ${way}`,
      ...same.slice(0, share).map(({ path, line, message }) =>
        `  ${path}:${line} ${clip(message.replace(/\s+/g, " "), 120)}`
      ),
      ...same.length > share ? [`  and ${same.length - share} more`] : [],
    ];
  });
  const time = seconds === null
    ? `At most ${
      plural(asked, "question")
    } to the model, if each is answered well. \`lex bench\` measures how long one takes.`
    : asked > 0 &&
      `Expect about ${
        formatDuration(seconds)
      } of the model's time, less where an edit is replayed, plus the tests.`;
  const files = plural(new Set(left.map(({ path }) => path)).size, "file");
  const head = found === 0
    ? `No ${noun}s in ${plural(filesRead, "file")}.`
    : `${plural(found, noun)} in ${files}.`;
  return {
    json: {
      sites: { found, done: 0, by: { rule: 0, replay: 0, model: 0 }, left },
      expectedSeconds: seconds,
      notes,
    },
    text: [head, ...lines, ...notes, time].filter(Boolean).join("\n"),
  };
}
