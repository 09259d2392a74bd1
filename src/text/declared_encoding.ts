/** The comment that Python, Ruby and editors read, XML's declaration, CSS's `@charset`, and HTML's `<meta>`. */
const DECLARATIONS = [
  /^(?:.*\r?\n)?[ \t]*(?:#|\/[/*]|--|;|%).*coding[:=][ \t]*([\w.-]+)/,
  /^<\?xml [^>]*encoding=["']([\w.-]+)/,
  /^@charset ["']([\w.-]+)/,
  /^\s*<[^]*?<meta [^>]*charset=["']?([\w.-]+)/i,
];

/** Names that Python and Ruby use, and the Encoding Standard does not. */
const ALIASES: Record<string, string> = {
  cp932: "shift_jis",
  cp936: "gbk",
  cp949: "euc-kr",
  cp950: "big5",
  eucjp: "euc-jp",
  euckr: "euc-kr",
  shiftjis: "shift_jis",
  latin9: "iso-8859-15",
  utf8sig: "utf-8",
};

/**
 * The encoding that a text declares. One that lex cannot write, and ASCII itself, give `ascii`. A word that names no
 * encoding, as in "# Encoding: see below", declares nothing.
 */
export function declaredEncoding(text: string): string | undefined {
  const name = DECLARATIONS.map((pattern) => pattern.exec(text.slice(0, 1024))?.[1]).find(Boolean)
    ?.toLowerCase().replace(/-(unix|dos|mac)$/, "");
  if (!name || /^utf-?(16|32)|^ucs|^unicode/.test(name)) return undefined;
  const squeezed = name.replace(/[-_]/g, "");
  if (/^(us)?ascii$|^iso2022/.test(squeezed)) return "ascii";
  for (const label of [ALIASES[squeezed] ?? name, name.replaceAll("_", "-"), squeezed]) {
    try {
      return new TextDecoder(label).encoding;
    } catch {
      // Not a label in this spelling.
    }
  }
  return /^(cp|ibm|mac|iso|euc|koi|shiftjis|big5|johab)\w*$/.test(squeezed) ? "ascii" : undefined;
}

const tables = new Map<string, Map<string, string>>();

/** The bytes of a character, each as one code unit. The platform only decodes, so its table is read backwards. */
export function toBytes(character: string, encoding: string): string | undefined {
  if (character < "\x80") return character;
  return encoding === "ascii" ? undefined : tables.getOrInsertComputed(encoding, tableOf).get(character);
}

function tableOf(encoding: string): Map<string, string> {
  const decoder = new TextDecoder(encoding);
  const table = new Map<string, string>();
  const enter = (...bytes: number[]): boolean => {
    const character = decoder.decode(Uint8Array.from(bytes));
    if (character.includes("\ufffd")) return false;
    table.getOrInsert(character, String.fromCharCode(...bytes));
    return true;
  };
  for (let lead = 0x80; lead <= 0xff; lead++) {
    if (!enter(lead)) { for (let trail = 0x40; trail <= 0xfe; trail++) enter(lead, trail); }
  }
  return table;
}
