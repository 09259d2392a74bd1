import { printable } from "../core/text.ts";

const [BOLD, RED, GREEN, CYAN] = [1, 31, 32, 36];

/** A patch for a terminal. Control characters in the code are spelled out first, colour or no colour. */
export function diffForTerminal(patch: Uint8Array, colour: boolean): string {
  const text = printable(new TextDecoder().decode(patch));
  let inHunk = false;
  return !colour ? text : text.split("\n").map((line) => {
    if (/^(diff --git |@@)/.test(line)) inHunk = line.startsWith("@@");
    const code = inHunk ? { "@": CYAN, "+": GREEN, "-": RED }[line.charAt(0)] : BOLD;
    return code && line ? `\x1b[${code}m${line}\x1b[0m` : line;
  }).join("\n");
}
