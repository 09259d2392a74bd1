import { Confined } from "../../core/confined.ts";
import type { Job } from "../../core/job.ts";
import { readGrammar } from "../../core/runtime.ts";
import { estimateTokens } from "../../core/text.ts";
import { estimatePrompt } from "../../model/chat.ts";
import { type Choice, chooseModel } from "../../model/choice/choose.ts";
import { hasCode } from "../../model/errors.ts";
import { expectedSeconds, readMeasured } from "../../model/choice/measured.ts";
import { hasTests, type Packet, pathsOf } from "../../packet/packet.ts";
import { tooSmallNote } from "../../run/cost/worth.ts";
import { fixturesOf } from "../../verify/fixtures.ts";
import { PathGuard } from "../../workspace/guard.ts";
import { grantedReads } from "../../workspace/snapshot.ts";
import { editableTokens } from "../../context/budget.ts";
import type gather from "../../context/gather.worker.ts";
import { transcriptOf } from "../../context/prompt.ts";
import { resolvePackets, type WrittenPacket } from "./resolve_packet.ts";
import { taskFor } from "../registry.ts";
import { orderText } from "../../packet/order.ts";

/** About one function: what a reply is taken to be when the code that it replaces is smaller. */
const TYPICAL_REPLY_TOKENS = 120;

/** What a run would send first. The real prompt also shows how the tests fail, which takes running them. */
export interface Preview {
  files: string[];
  /** Null when the server was not asked, or cannot say. */
  model: string | null;
  prompt: string;
  tokens: { prompt: number; output: number; context: number };
  /** The model's time for one attempt, once `lex bench` has measured it. */
  expectedSeconds: number | null;
  warnings: string[];
}

async function choiceIfServed(job: Job, packet: Packet): Promise<Partial<Choice>> {
  try {
    return await chooseModel(job, { model: packet.model });
  } catch (error) {
    if (!hasCode(error, "server_down", "model_missing")) throw error;
    return { warnings: [`${error.message}, so the size is held against num_ctx alone.`] };
  }
}

/** Builds each run's first prompt, and refuses what `execPackets` would. No command runs, and nothing is written. */
export async function planPackets(
  job: Job,
  written: readonly WrittenPacket[],
  { askServer = true } = {},
): Promise<Preview[]> {
  const { root, config, signal } = job;
  const guard = await PathGuard.open(root);
  const packets = await resolvePackets(guard, written);
  const packetTokens = estimateTokens(written.map(({ text }) => text).join("\n")) / packets.length;
  const choices = new Map<string | undefined, Partial<Choice>>();
  using confined = new Confined(root);
  const plans: Preview[] = [];
  for (const packet of packets) {
    if (askServer && !choices.has(packet.model)) choices.set(packet.model, await choiceIfServed(job, packet));
    const { model, warnings = [] } = choices.get(packet.model) ?? {};
    const context = model?.contextTokens ?? config.settings.num_ctx;
    // What an earlier packet is still to write cannot be shown yet.
    const toCome = plans.flatMap(({ files }) => files).filter((path) => pathsOf(packet.read).includes(path));
    const read = packet.read.filter(({ path }) => !toCome.includes(path));
    const input = {
      root,
      packet: { ...packet, read },
      fixtures: await fixturesOf(guard, packet),
      granted: grantedReads(job),
      contextTokens: context,
    };
    const brief = await confined.run<typeof gather>("gather", input, { readGrammar }, signal);
    const output = editableTokens(brief.targets);
    const sizeIsKnown = brief.targets.every((target) => target.form !== "replace" && target.isWritten);
    const tooSmall = sizeIsKnown && tooSmallNote(config, { packetTokens, changeTokens: output });
    const untested = !hasTests(packet.checks) && packet.testAfter.length === 0 &&
      "There is no test, so the change can only be drafted.";
    const prompt = estimatePrompt(brief.messages);
    const measured = model && await readMeasured(config.folders, model.endpoint, model.name);
    plans.push({
      files: pathsOf(packet.files),
      model: model?.name ?? null,
      prompt: transcriptOf(brief.messages),
      tokens: { prompt, output, context },
      expectedSeconds: expectedSeconds(measured, { prompt, output: Math.max(output, TYPICAL_REPLY_TOKENS) }),
      warnings: [
        ...warnings,
        ...brief.warnings,
        ...[untested, tooSmall].filter((note) => typeof note === "string"),
      ],
    });
  }
  return plans;
}

/** For a packet in which lex finds the work itself: what it finds. With `checkOnly`, no search is made. */
export async function previewOrder(
  job: Job,
  written: readonly WrittenPacket[],
  { checkOnly = false } = {},
): Promise<{ json: unknown; text: string } | undefined> {
  if (!written.some(({ packet }) => packet.order)) return undefined;
  const packet = (await resolvePackets(await PathGuard.open(job.root), written))[0]!;
  const order = packet.order!;
  if (!checkOnly) return await (await taskFor(order)).preview(job, packet);
  return {
    json: { order, warnings: [] },
    text: `${orderText(order)}\n\`lex exec --dry-run\` lists the work.`,
  };
}
