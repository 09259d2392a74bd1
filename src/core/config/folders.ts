import { posix, win32 } from "node:path";
import { invalid } from "../errors.ts";
import { type Env, homeFolder, type Os } from "../platform.ts";

export interface Folders {
  /** Holds `config.yaml`. */
  config: string;
  /** What cannot be made again: chats, totals, an installed Ollama. */
  data: string;
  /** What may be deleted between runs: mirrors, build caches, locks. */
  cache: string;
}

export function lexFolders(env: Env, os: Os = Deno.build.os): Folders {
  const { join, resolve, isAbsolute } = os === "windows" ? win32 : posix;
  const under = (folder: string): Folders => ({ config: folder, data: folder, cache: join(folder, "cache") });
  if (env.LEX_HOME) return under(resolve(env.LEX_HOME));
  const home = homeFolder(env, os);
  if (!home) throw invalid("No home folder is set", "Set LEX_HOME to a folder for lex's own files.");
  const base = (variable: string, ...fallback: string[]): string => {
    const value = env[variable];
    return join(value && isAbsolute(value) ? value : join(home, ...fallback), "lex");
  };
  if (os === "windows") {
    return {
      ...under(base("LOCALAPPDATA", "AppData", "Local")),
      config: base("APPDATA", "AppData", "Roaming"),
    };
  }
  if (os === "darwin") {
    return {
      ...under(join(home, "Library/Application Support/lex")),
      cache: join(home, "Library/Caches/lex"),
    };
  }
  return {
    config: base("XDG_CONFIG_HOME", ".config"),
    data: base("XDG_DATA_HOME", ".local/share"),
    cache: base("XDG_CACHE_HOME", ".cache"),
  };
}
