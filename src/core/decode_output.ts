const ANSI_CODE_PAGE = 0;

/** Decodes text in the code page that Windows gives to programs that do not ask for Unicode. */
function decodeAnsi(bytes: Uint8Array<ArrayBuffer>): string {
  const library = Deno.dlopen("kernel32.dll", {
    MultiByteToWideChar: { parameters: ["u32", "u32", "buffer", "i32", "buffer", "i32"], result: "i32" },
  });
  const wide = new Uint16Array(bytes.length);
  const length = library.symbols.MultiByteToWideChar(
    ANSI_CODE_PAGE,
    0,
    bytes,
    bytes.length,
    wide,
    wide.length,
  );
  library.close();
  return new TextDecoder("utf-16le").decode(wide.subarray(0, length));
}

/** Reads what a program prints as UTF-8, and each piece that is not UTF-8 with `otherwise`. */
export function mixedDecoder(
  otherwise: (bytes: Uint8Array<ArrayBuffer>) => string,
): TransformStream<Uint8Array<ArrayBuffer>, string> {
  let utf8 = new TextDecoder("utf-8", { fatal: true });
  return new TransformStream({
    transform(bytes, text) {
      try {
        text.enqueue(utf8.decode(bytes, { stream: true }));
      } catch {
        utf8 = new TextDecoder("utf-8", { fatal: true });
        text.enqueue(otherwise(bytes));
      }
    },
  });
}

/** On Windows, many programs write to a pipe in the system's code page. */
export const outputDecoder = (): ReadableWritablePair<string, Uint8Array<ArrayBuffer>> =>
  Deno.build.os === "windows" ? mixedDecoder(decodeAnsi) : new TextDecoderStream();
