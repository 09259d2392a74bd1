import { invalid } from "../core/errors.ts";
import { packetFromKeys } from "../packet/keys.ts";
import { packetText } from "../packet/template.ts";
import type { WrittenPacket } from "../tasks/exec/resolve_packet.ts";
import { readText } from "./read_text.ts";

export interface PacketFlags {
  goal?: string;
  file?: string[];
  test?: string[];
  read?: string[];
  remove?: string[];
  rewrite?: string[];
}

/** The packets in these files, or the one that the flags spell. */
export async function readPackets(
  paths: readonly string[],
  flags: PacketFlags,
  signal: AbortSignal,
): Promise<WrittenPacket[]> {
  const { file: files, test, read, remove, rewrite } = flags;
  const keys = { files, test, read, remove, rewrite };
  const fromFlags = flags.goal !== undefined || Object.values(keys).some(Boolean);
  if (fromFlags === paths.length > 0) {
    throw invalid(
      fromFlags ? "A packet is given both as a file and as flags" : "No packet is given",
      "Name packet files (`-` is stdin), or use --goal TEXT --file PATH --test COMMAND.",
    );
  }
  if (fromFlags) {
    const source = "--goal and --file";
    return [{
      packet: packetFromKeys(keys, flags.goal ?? "", source),
      text: packetText(keys, flags.goal!),
      source,
    }];
  }
  if (paths.filter((path) => path === "-").length > 1) {
    throw invalid("stdin is named twice", "Save the other packets as files.");
  }
  const { parsePacket } = await import("../packet/parse.ts");
  const written: WrittenPacket[] = [];
  for (const path of paths) {
    const [text, source] = [await readText(path, signal), path === "-" ? "stdin" : path];
    written.push({ packet: parsePacket(text, source), text, source });
  }
  return written;
}
