import { posix } from "node:path";
import { shellQuote } from "../../core/platform.ts";
import { type Checks, type Packet, packetWith } from "../../packet/packet.ts";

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
  };
  const { goal: _, ...packet } = packetWith({
    files: unique(members.flatMap(({ files }) => files)),
    read: unique(members.flatMap(({ read }) => read)),
    pastedTests: unique(members.flatMap(({ pastedTests }) => pastedTests)),
  }, checks);
  return packet;
}
