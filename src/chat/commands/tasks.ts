import { parseArgs } from "node:util";
import { invalid, LexError, messageOf } from "../../core/errors.ts";
import { packetFromKeys } from "../../packet/keys.ts";
import type { Packet } from "../../packet/packet.ts";
import { parsePacket } from "../../packet/parse.ts";
import { acceptRun } from "../../run/accept.ts";
import { presentRun } from "../../run/receipt/present.ts";
import { withRun } from "../../run/record/store.ts";
import { patchText } from "../../text/patch.ts";
import { type Command, confirm, type SlashCall } from "./command.ts";
import { readNamed } from "./named_file.ts";

/** Runs a packet, shows its receipt, and offers what it changed. `text` is the packet as the user wrote it. */
async function runAndOffer(call: SlashCall, name: string, packet: Packet, text: string): Promise<void> {
  const { session } = call;
  const job = { ...session.job, signal: call.signal };
  packet.model ??= session.state.pinnedModel;
  const { execPackets } = await import("../../tasks/exec/exec.ts");
  const run = await execPackets(job, [{ packet, text }], {});
  const { status, files } = run.record;
  const { text: receipt, exitCode } = await presentRun(run);
  if (exitCode !== 0 && status !== "partial") {
    // What was done before Esc is kept, and the receipt says how to get it.
    if (status === "cancelled") session.notice(receipt);
    throw new LexError(status, `${name} did not go through`, receipt);
  }
  session.notice(receipt);
  if (files.length > 0 && await confirm(call, `Apply run ${run.id}?`, patchText(await run.changes()))) {
    await withRun(job, run.id, async (run) => {
      await acceptRun(job, run);
      if (!run.record.applied) {
        throw new LexError(run.record.status, "Nothing was applied", run.record.message);
      }
    });
    const paths = files.map(({ path }) => path).join(", ");
    session.noteEdits([...session.state.runs, run.id], `I ran a task that changed ${paths}.`);
    session.notice(`Applied to ${paths} · /undo takes it back`);
  }
  if (status === "partial") {
    throw new LexError(
      status,
      `${name} is not finished`,
      "Once this part is applied, run it again for the rest.",
    );
  }
}

/** Quotes group words as in a shell. A backslash stays, since regular expressions need it. */
const wordsTyped = (line: string): string[] =>
  [...line.matchAll(/(--[\w-]+=)?(?:'([^']*)'|"([^"]*)")(?!\S)|\S+/g)].map((
    [word, flag = "", single, double],
  ) => (single ?? double) === undefined ? word : flag + (single ?? double));

/** Runs the task whose packet keys are the flags in `line`, and those that `keysOf` makes of its other words. */
function runWithFlags(
  call: SlashCall,
  { name, usage }: Pick<Command, "name" | "usage">,
  line: string,
  flags: readonly string[],
  keysOf: (words: string[]) => { goal?: string[]; [key: string]: unknown },
): Promise<void> {
  const options = Object.fromEntries(
    [...flags, "goal", "test", "read", "max-seconds"].map((
      flag,
    ) => [flag, { type: "string", multiple: true } as const]),
  );
  let parsed;
  try {
    parsed = parseArgs({ args: wordsTyped(line), options, allowPositionals: true });
  } catch (error) {
    throw invalid(messageOf(error).split(/\.\s/)[0]!, `Write /${name} ${usage}`);
  }
  const { goal: flagged = [], case: cases, ...others } = parsed.values as Record<string, string[]>;
  const given = Object.entries(others).map((
    [flag, values],
  ) => [flag, values.length === 1 ? values[0] : values]);
  // Without quotes, `--goal` takes only the first word of its sentence.
  const { goal: words = [], ...own } = keysOf(parsed.positionals);
  const keys = { test: call.session.state.test, cases, ...own, ...Object.fromEntries(given) };
  const packet = packetFromKeys(keys, [...flagged, ...words].join(" "), `/${name}`);
  return runAndOffer(call, `/${name}`, packet, `/${name} ${call.argument}\n`);
}

export const TASK_COMMANDS: Command[] = [{
  name: "exec",
  usage: "PACKET",
  summary: "Run a packet, and offer to apply it",
  async run(call) {
    const file = call.argument;
    const text = await readNamed(call.session.job, file, "Name a packet. `lex packet new` starts one.");
    await runAndOffer(call, `The packet ${file}`, parsePacket(text, file), text);
  },
}, {
  name: "fix",
  usage: "[[FLAGS --] COMMAND]",
  summary: "Make a command pass, or else the chat's tests",
  run(call) {
    const { argument, session: { state: { test } } } = call;
    const [flags = "", ...rest] = argument.startsWith("--")
      ? argument.split(/(?<=^|\s)--(?=\s|$)/)
      : ["", argument];
    const command = rest.join("--").trim();
    const fix = command || test?.join(" && ");
    if (!fix) {
      throw invalid("/fix needs a command", "Give one, as in /fix ruff check src, or set one with /test.");
    }
    return runWithFlags(call, this, flags, ["in"], (goal) => ({ fix, goal, ...command ? {} : { test: [] } }));
  },
}, {
  name: "sweep",
  usage: "--find|--pattern|--each-symbol WHAT [--replace TEXT] [GOAL]",
  summary: "Make one change in every place",
  run(call) {
    const flags = ["find", "pattern", "each-symbol", "replace", "in"];
    if (!/(^|\s)--(find|pattern|each-symbol)\b/.test(call.argument)) {
      throw invalid("/sweep needs a search", `Write /sweep ${this.usage}`);
    }
    return runWithFlags(call, this, call.argument, flags, (goal) => ({ goal }));
  },
}, {
  name: "cover",
  usage: "TARGET... [--into FILE] [--case TEXT]",
  summary: "Write tests that catch faults",
  run(call) {
    return runWithFlags(call, this, call.argument, ["into", "case"], (targets) => {
      if (targets.length === 0) throw invalid("/cover needs a target", `Write /cover ${this.usage}`);
      return { cover: targets.map((target) => target.replace(/^@/, "")) };
    });
  },
}];
