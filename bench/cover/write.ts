import { dirname, join } from "node:path";
import { ifExists, writeAtomically } from "../../src/core/files.ts";
import { chat, loadModel } from "../../src/model/chat.ts";
import type { Model } from "../../src/model/model.ts";
import { presentRun } from "../../src/run/receipt/present.ts";
import { findRun } from "../../src/run/record/store.ts";
import type { Project } from "../../test/support/project.ts";
import type { Results } from "../results.ts";
import { PROJECT_ROOT, say } from "../tools.ts";
import { receiptFrom } from "../ways/lex.ts";
import { BARE_TOKENS, barePrompt } from "./bare.ts";
import type { CoverRows, CoverWay } from "./rows.ts";
import { openLibrary, type Subject } from "./subjects.ts";

export interface CoverSitting {
  model: Model;
  ways: readonly CoverWay[];
  capSeconds: number;
  /** Nothing starts after this. */
  minutes: number;
  again?: boolean;
}

/** What a way wrote. It holds a library's code, so it is kept under `.tools` and not with the results. */
export interface Writing {
  exchanges: { prompt: string; reply: string }[];
  /** These three are of lex alone. */
  files?: Record<string, string>;
  kept?: number;
  receipt?: string;
}

type Key = Pick<CoverRows["covers"], "subject" | "way" | "model">;
type Outcome = Writing & Pick<CoverRows["covers"], "status" | "written">;

const pathOf = ({ subject, way, model }: Key): string =>
  join(PROJECT_ROOT, ".tools", "bench", "cover", `${model} ${subject} ${way}.json`.replace(/[^\w.]+/g, "-"));

export async function writingOf(key: Key): Promise<Writing | undefined> {
  const text = await ifExists(Deno.readTextFile(pathOf(key)));
  return text && JSON.parse(text);
}

const WAYS: Record<
  CoverWay,
  (subject: Subject, project: Project, sitting: CoverSitting, signal: AbortSignal) => Promise<Outcome>
> = {
  async lex({ path, name, library }, project, { model, capSeconds }, signal) {
    const args = [
      "cover",
      `${path}#${name}`,
      "--test",
      library.test,
      "--apply",
      "--max-seconds",
      `${capSeconds}`,
    ];
    const run = await findRun(project.root, (await receiptFrom({ project, model, signal }, args)).run);
    const { status, attempts, files, cover, applied } = run.record;
    const read = (index: number, file: string): Promise<string> =>
      Deno.readTextFile(join(run.folder, `attempt-${index + 1}`, file));
    return {
      status,
      written: attempts.reduce((sum, { tokens }) => sum + tokens.output, 0),
      exchanges: await Promise.all(
        attempts.map(async (_, index) => ({
          prompt: await read(index, "prompt.md"),
          reply: await read(index, "reply.md"),
        })),
      ),
      files: Object.fromEntries(
        await Promise.all((applied ? files : []).map(async ({ path }) => [path, await project.read(path)])),
      ),
      kept: applied ? cover!.kept : 0,
      receipt: (await presentRun(run)).text,
    };
  },

  async bare(subject, project, { model }, signal) {
    const prompt = await barePrompt(subject, project);
    const { content, stopReason, tokens } = await chat(model, {
      messages: [{ role: "user", content: prompt }],
      maxOutputTokens: BARE_TOKENS,
      isComplete: (text) => /^```\w*\n[^]*?(?:assert|expect\()[^]*?^```\n/m.test(text),
    }, signal);
    return { status: stopReason, written: tokens.output, exchanges: [{ prompt, reply: content }] };
  },
};

/** Has each way write tests for each function, but for those that it has written already. */
export async function writeTests(
  subjects: readonly Subject[],
  sitting: CoverSitting,
  results: Results,
  signal: AbortSignal,
): Promise<void> {
  const { model, ways, capSeconds, minutes, again } = sitting;
  const deadline = Date.now() + minutes * 60_000;
  for (const subject of subjects) {
    for (const way of ways) {
      const key = { subject: subject.id, way, model: model.name };
      if (!again && await results.has("covers", key)) continue;
      if (Date.now() > deadline) return say("The time is up. The same command goes on from here.");
      await using project = await openLibrary(subject.library);
      await loadModel(model, signal);
      const startedAt = performance.now();
      const { status, written, ...writing } = await WAYS[way](subject, project, sitting, signal);
      const seconds = Math.round((performance.now() - startedAt) / 1000);
      await Deno.mkdir(dirname(pathOf(key)), { recursive: true });
      await writeAtomically(pathOf(key), JSON.stringify(writing, null, 2));
      await results.put("covers", key, {
        capSeconds,
        seconds,
        status,
        written,
        calls: writing.exchanges.length,
      });
      say(`${subject.id}, ${way}: ${writing.receipt ?? `${written} tokens in ${seconds} s`}`);
    }
  }
}
