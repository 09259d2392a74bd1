export type Env = Readonly<Record<string, string | undefined>>;
export type Os = typeof Deno.build.os;

export const homeFolder = (env: Env, os: Os = Deno.build.os): string | undefined =>
  os === "windows" ? env.USERPROFILE : env.HOME;

/** Quotes one word for `sh`, or for `cmd` on Windows. */
export function shellQuote(word: string, os: Os = Deno.build.os): string {
  if (/^[\w./:@+-]+$/.test(word)) return word;
  if (os !== "windows") return `'${word.replaceAll("'", `'\\''`)}'`;
  // cmd expands %NAME% even inside quotes, so each percent sign steps outside them to be escaped.
  return `"${word.replaceAll('"', '""').replaceAll("%", '"^%"')}"`;
}
