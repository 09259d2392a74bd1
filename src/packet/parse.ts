import { invalid } from "../core/errors.ts";
import { parseLongForm } from "./long_form.ts";
import type { Packet } from "./packet.ts";
import { isShortForm, parseShortForm } from "./short_form.ts";

/** Reads either form. `text` has LF line ends, and `source` names it in errors. */
export function parsePacket(text: string, source: string): Packet {
  if (text.trim() === "") throw invalid(`${source} is empty`, "Start from `lex packet new`.");
  if (text.includes("\0")) {
    throw invalid(`${source} is not text`, "Save it as UTF-8, or as UTF-16 with a byte order mark.");
  }
  return isShortForm(text) ? parseShortForm(text, source) : parseLongForm(text, source);
}
