import { LexError } from "../../core/errors.ts";
import { patchText } from "../../text/patch.ts";
import { parsePacket } from "../../packet/parse.ts";
import { presentRun } from "../../run/receipt/present.ts";
import { acceptRun } from "../../run/accept.ts";
import { withRun } from "../../run/record/store.ts";
import { type Command, confirm } from "./command.ts";
import { readNamed } from "./named_file.ts";

export const EXEC_COMMAND: Command = {
  name: "exec",
  usage: "PACKET",
  summary: "Run a packet, and offer to apply it",
  async run(call) {
    const { session } = call;
    const job = { ...session.job, signal: call.signal };
    const file = call.argument;
    const text = await readNamed(job, file, "Name a packet. `lex packet new` starts one.");
    const packet = parsePacket(text, file);
    packet.model ??= session.state.pinnedModel;
    const { execPackets } = await import("../../tasks/exec/exec.ts");
    const run = await execPackets(job, [{ packet, text }], {});
    const { text: receipt, exitCode } = await presentRun(run);
    if (exitCode !== 0) {
      throw new LexError(run.record.status, `The packet ${file} did not go through`, receipt);
    }
    session.notice(receipt);

    if (!await confirm(call, `Apply run ${run.id}?`, patchText(await run.changes()))) return;
    await withRun(job, run.id, async (run) => {
      await acceptRun(job, run);
      if (!run.record.applied) {
        throw new LexError(run.record.status, "Nothing was applied", run.record.message);
      }
    });
    const paths = run.record.files.map(({ path }) => path).join(", ");
    session.noteEdits([...session.state.runs, run.id], `I ran a packet that changed ${paths}.`);
    session.notice(`Applied to ${paths} · /undo takes it back`);
  },
};
