export type Env = Readonly<Record<string, string | undefined>>;
export type Os = typeof Deno.build.os;

/**
 * The variables of a process as the user set them. Windows spells PATH as it likes, and where Deno finds no Node, it
 * puts itself first on PATH under that name.
 */
export function userEnvironment(given: Env = Deno.env.toObject(), os: Os = Deno.build.os): Env {
  const name = os === "windows" && Object.keys(given).find((each) => /^path$/i.test(each)) || "PATH";
  const { [name]: path, DENO_NODE_SHIM_ACTIVE: _, ...others } = given;
  const standIn = os === "windows" ? /^[^;]*\\node_compat_bin(?:;|$)/ : /^[^:]*\/node_compat_bin(?::|$)/;
  return path === undefined ? others : { ...others, PATH: path.replace(standIn, "") };
}

export const homeFolder = (env: Env, os: Os = Deno.build.os): string | undefined =>
  os === "windows" ? env.USERPROFILE : env.HOME;

/** Quotes one word for `sh`, or for `cmd` on Windows. */
export function shellQuote(word: string, os: Os = Deno.build.os): string {
  if (/^[\w./:@+-]+$/.test(word)) return word;
  if (os !== "windows") return `'${word.replaceAll("'", `'\\''`)}'`;
  // cmd expands %NAME% even inside quotes, so each percent sign steps outside them to be escaped.
  return `"${word.replaceAll('"', '""').replaceAll("%", '"^%"')}"`;
}
