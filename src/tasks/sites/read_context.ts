import { viewContext } from "../../context/view_read.ts";
import { fenced } from "../../core/text.ts";
import { type Packet, pathsOf } from "../../packet/packet.ts";
import { fenceLanguage } from "../../syntax/languages/registry.ts";
import type { Syntax } from "../../syntax/parsers.ts";
import { decodeSource } from "../../text/encoding.ts";
import { wordsOf } from "../../text/spans.ts";
import type { Snapshot } from "../../workspace/snapshot.ts";

const MAX_TOKENS_EACH = 600;

/** The files under `read`. They open every prompt alike, so a server reads them only once. */
export async function readContext({ read, goal }: Packet, files: Snapshot, syntax: Syntax): Promise<string> {
  const shown: string[] = [];
  for (const path of pathsOf(read)) {
    const bytes = await files.read(path);
    const file = {
      path,
      text: bytes && decodeSource(bytes, path),
      targets: read.filter((target) => target.path === path),
    };
    const text = await viewContext(syntax, file, { names: [...wordsOf(goal)], maxTokens: MAX_TOKENS_EACH });
    shown.push(`For reference only, ${path}:\n${fenced(text, fenceLanguage(path))}`);
  }
  return shown.join("\n\n");
}
