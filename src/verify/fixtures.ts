import type { Packet } from "../packet/packet.ts";
import type { FileChange } from "../workspace/change.ts";
import type { PathGuard } from "../workspace/guard.ts";
import { readFile } from "../workspace/read.ts";

/** The tests that a packet pastes and the disk lacks. They exist in the candidate only. */
export async function fixturesOf(guard: PathGuard, packet: Packet): Promise<FileChange[]> {
  const fixtures: FileChange[] = [];
  for (const { path: written, text } of packet.pastedTests) {
    const path = await guard.resolve(written);
    if (await readFile(guard.root, path)) continue;
    fixtures.push({ path, before: null, after: new TextEncoder().encode(text) });
  }
  return fixtures;
}
