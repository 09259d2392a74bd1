import { posix } from "node:path";
import { shellQuote } from "../../core/platform.ts";
import { type Checks, type Packet, packetWith, pathsOf } from "../../packet/packet.ts";
import { asksToChangeTests } from "../../verify/doubts/edited_judge.ts";

const unique = <T>(
  items: readonly T[],
): T[] => [...new Map(items.map((item) => [JSON.stringify(item), item])).values()];

/**
 * What a batch's combined change is judged by: `test_after`, and the tests of each run in it once more, since
 * a later run can break what an earlier one mended.
 */
export function combinedPacket(members: readonly Packet[]): Omit<Packet, "goal" | "each"> {
  const folders = new Set(members.map(({ checks }) => checks.cwd));
  const cwd = folders.size === 1 ? [...folders][0]! : ".";
  const commands = (pick: (packet: Packet) => string[]): string[] =>
    unique(members.flatMap((packet) => {
      const folder = posix.relative(`/${cwd}`, `/${packet.checks.cwd}`);
      return pick(packet).map((command) =>
        folder ? `cd ${shellQuote(`./${folder}`)} && ${command}` : command
      );
    }));
  const checks: Partial<Checks> = {
    cwd,
    test: unique([...commands(({ checks }) => checks.test), ...commands(({ testAfter }) => testAfter)]),
    holdout: commands(({ checks }) => checks.holdout),
    timeoutSeconds: Math.max(1, ...members.map(({ checks }) => checks.timeoutSeconds)),
    ...members.some(({ checks }) => checks.isTimeoutSet) && { isTimeoutSet: true },
    ...members.some(({ checks }) => checks.accept === "no_new_failures") && { accept: "no_new_failures" },
  };
  const rewrite = members.flatMap((packet) =>
    pathsOf(packet.files).filter((path) => asksToChangeTests(packet, path))
  );
  const { goal: _, ...packet } = packetWith({
    files: unique(members.flatMap(({ files }) => files)),
    ...rewrite.length > 0 && { rewrite: unique(rewrite) },
    read: unique(members.flatMap(({ read }) => read)),
    pastedTests: unique(members.flatMap(({ pastedTests }) => pastedTests)),
  }, checks);
  return packet;
}
