import type { Job } from "../../core/job.ts";
import { intentOf } from "../../packet/intent.ts";
import { type Packet, pathsOf } from "../../packet/packet.ts";
import { wordsOf } from "../../text/spans.ts";
import type { FileChange } from "../../workspace/change.ts";
import { PathGuard } from "../../workspace/guard.ts";
import { Snapshot } from "../../workspace/snapshot.ts";

/** Why a match of `each` needs no run, if so: the goal is only to replace names that its files do not have. */
export async function whyIdle(
  job: Job,
  packet: Packet,
  earlier: readonly FileChange[],
): Promise<string | undefined> {
  const paths = pathsOf(packet.files);
  const { outgoing } = intentOf(packet, { path: paths[0]!, targets: packet.files });
  if (outgoing.size === 0) return undefined;
  const files = new Snapshot(await PathGuard.open(job.root), earlier);
  const texts = await Promise.all(paths.map((path) => files.text(path)));
  // A file that cannot be read is for the run to report.
  if (texts.some((text) => text === "" || !wordsOf(text).isDisjointFrom(outgoing))) return undefined;
  return `There is no \`${[...outgoing].join("` or `")}\` to change.`;
}
