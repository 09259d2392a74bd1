import type { Task } from "../../core/confined.ts";
import { LexError } from "../../core/errors.ts";
import { resplice } from "../../edit/resplice.ts";
import { decodeSource, encodeSource } from "../../text/encoding.ts";
import { Syntax } from "../../syntax/parsers.ts";
import type { GrammarHost } from "../../syntax/worker_syntax.ts";
import type { Target } from "../../packet/packet.ts";

interface Input {
  path: string;
  targets: Target[];
  /** The file as the run read it, as the run would leave it, and as it is now. */
  base: Uint8Array;
  proposed: Uint8Array;
  current: Uint8Array;
  /** A hand correction can lie outside the symbols, where splicing would drop it. */
  corrected: boolean;
}

/** The current file with the run's change spliced in again, or null when that cannot be done safely. */
const respliceTask: Task<Input, Uint8Array | null, GrammarHost> = async (
  { path, targets, base, proposed, current, corrected },
  host,
) => {
  try {
    const syntax = new Syntax(host.readGrammar);
    const change = { path, targets, base: decodeSource(base, path), proposed: decodeSource(proposed, path) };
    if (corrected && await resplice(syntax, { ...change, current: change.base }) !== change.proposed) {
      return null;
    }
    const text = await resplice(syntax, { ...change, current: decodeSource(current, path) });
    return text === null ? null : encodeSource(text, current, path);
  } catch (error) {
    // The file has become binary, or its new encoding cannot hold the change.
    if (error instanceof LexError) return null;
    throw error;
  }
};

export default respliceTask;
