import { z } from "zod";
import { MODES } from "../../core/config/agent_settings.ts";
import { AUDITORS } from "../../core/config/review_settings.ts";
import { invalid } from "../../core/errors.ts";
import { packetFromKeys } from "../../packet/keys.ts";
import { type Packet, SYMBOL_CHOICES } from "../../packet/packet.ts";
import { packetText } from "../../packet/template.ts";
import { execPackets } from "../../tasks/exec/exec.ts";
import { receipt, root, texts, tool } from "../tool.ts";
import { defaultAuditor } from "./audit.ts";

const MAX_PACKETS = 200;

function packetFrom(
  { goal = "", ...keys }: Record<string, unknown>,
  source: string,
): { packet: Packet; text: string } {
  const packet = packetFromKeys(keys, String(goal), source);
  const spelled = Object.entries(keys).map((
    [key, value],
  ) => [key, Array.isArray(value) ? value.map(String) : value?.toString()]);
  return { packet, text: packetText(Object.fromEntries(spelled), packet.goal) };
}

export const delegate = tool({
  name: "delegate",
  description:
    "Local model edits, lex tests. Give one: fix (failing command, unread); find (regex) or pattern, with goal; " +
    "cover (path#symbol, to test); files (path#symbol), with goal.",
  input: z.strictObject({
    goal: z.string().optional(),
    fix: z.string().optional(),
    find: z.string().optional(),
    pattern: z.string().optional(),
    replace: z.string().optional(),
    each_symbol: z.enum(SYMBOL_CHOICES).optional(),
    in: texts.optional(),
    cover: texts.optional(),
    into: z.string().optional(),
    cases: texts.optional(),
    max_seconds: z.number().optional(),
    files: texts.optional(),
    test: texts.optional(),
    read: texts.optional(),
    remove: texts.optional(),
    rewrite: texts.optional(),
    mutants: z.boolean().optional(),
    holdout: texts.optional(),
    format: texts.optional(),
    each: z.string().optional(),
    test_after: texts.optional(),
    cwd: z.string().optional(),
    test_timeout: z.number().optional(),
    model: z.string().optional(),
    attempts: z.number().optional(),
    packets: z.array(z.looseObject({ goal: z.string().optional() })).min(1).max(MAX_PACKETS).optional(),
    root: root.describe("Absolute"),
    audit: z.union([z.boolean(), z.enum(AUDITORS)]).optional(),
    apply: z.boolean().optional(),
  }),
  alwaysLoaded: true,
  selfCharging: true,
  async run(call, { packets, root: _root, audit, apply, ...shared }) {
    const auditor = audit === true ? defaultAuditor(call) : audit || undefined;
    if (audit && !auditor) {
      throw invalid(
        "No auditor is set",
        `Give \`audit\` one of ${AUDITORS.join(", ")}, or use the audit tool afterwards.`,
      );
    }
    const tasks = packets?.map((own, index) => packetFrom({ ...shared, ...own }, `packet ${index + 1}`)) ??
      [packetFrom(shared, "delegate")];
    return await receipt(
      await execPackets(call.job, tasks, { apply, audit: auditor, onStart: call.concerns }),
    );
  },
});

export const agent = tool({
  name: "agent",
  description: "Local model with tools. Slow.",
  input: z.strictObject({
    task: z.string().trim().min(1),
    mode: z.enum(MODES).optional(),
    files: texts.optional(),
    test: texts.optional(),
    apply: z.boolean().optional(),
    root,
  }),
  async run({ job, concerns }, { task, mode, files, test, apply }) {
    const { runAgent } = await import("../../agent/run_agent.ts");
    // With nobody to approve them, commands outside a sandbox and other servers' tools are refused.
    return await receipt(await runAgent(job, { task, mode, files, test, apply, onStart: concerns }));
  },
});
