// deno-lint-ignore no-control-regex
const ESCAPE_SEQUENCES = /\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)/g;
// deno-lint-ignore no-control-regex
const CONTROLS = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

/** Removes the colours and cursor moves from a program's output. */
export const stripAnsi = (text: string): string => text.replace(ESCAPE_SEQUENCES, "");

/** Spells out control characters, so that text from a model or a file cannot drive a terminal. */
export function printable(text: string): string {
  return text.replaceAll("\r\n", "\n").replace(CONTROLS, (character) => {
    const code = character.charCodeAt(0);
    return code > 0xff ? `\\u${code.toString(16)}` : `\\x${code.toString(16).padStart(2, "0")}`;
  });
}

export const oneLine = (text: string): string => printable(text.replace(/\s+/g, " ").trim());

/** One line of JSON that is safe to show: `JSON.stringify` leaves C1 and bidirectional controls as they are. */
export const printableJson = (value: unknown): string =>
  JSON.stringify(value).replace(
    /[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );

/** At most `maxChars` of `text`: its start and its end, with the gap marked. */
export function clip(text: string, maxChars: number): string {
  if (text.length <= maxChars) return text;
  const gap = " […] ";
  const kept = Math.max(0, maxChars - gap.length);
  const head = Math.ceil(kept / 2);
  return (text.slice(0, head) + gap + text.slice(text.length - (kept - head))).toWellFormed();
}

/**
 * An estimate, since Ollama offers no tokenizer: words count by length, and each digit, mark, line break
 * and non-Latin character counts as one.
 */
export function estimateTokens(text: string): number {
  let tokens = 0;
  for (const [piece] of text.matchAll(/[A-Z]?[a-z]+|[A-Z]+|\n[ \t]*|[!-/:-@[-`{-~]{1,2}|\S/gu)) {
    tokens += /^[A-Za-z]/.test(piece) ? Math.ceil(piece.length / 7) : 1;
  }
  return tokens;
}

export const plural = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** Wraps `body` in a Markdown fence that nothing inside it can close. */
export function fenced(body: string, info = ""): string {
  let longest = 2;
  for (const [run] of body.matchAll(/`{3,}/g)) longest = Math.max(longest, run.length);
  const fence = "`".repeat(longest + 1);
  return `${fence}${info}\n${body.replace(/\n$/, "")}\n${fence}`;
}

/**
 * Decodes a document that a person saved: UTF-8, or UTF-16 with its byte order mark. Line ends become LF.
 * With `fatal`, it throws on any other bytes.
 */
export function decodeDocument(bytes: Uint8Array, { fatal = false } = {}): string {
  const mark = ((bytes[0] ?? 0) << 8) | (bytes[1] ?? 0);
  const encoding = mark === 0xfffe ? "utf-16le" : mark === 0xfeff ? "utf-16be" : "utf-8";
  return new TextDecoder(encoding, { fatal }).decode(bytes).replace(/\r\n?/g, "\n");
}

/** Shortens `text` from its middle until it costs at most `maxTokens`. */
export function withinTokens(text: string, maxTokens: number): string {
  const shown = printable(text);
  let kept = clip(shown, maxTokens * 4);
  while (estimateTokens(kept) > maxTokens && kept.length > 10) {
    kept = clip(shown, Math.floor(kept.length * 0.85));
  }
  return kept;
}
