import { homedir } from "node:os";
import { join } from "node:path";

const INHERITED = [
  "PATH",
  "LANG",
  "TMPDIR",
  "SystemRoot",
  "ComSpec",
  "PATHEXT",
  "TEMP",
  "TMP",
  "PYENV_ROOT",
  "PYENV_VERSION",
];

/** All that a test's programs get of this machine's environment, with `home` as their home folder. */
export const toolEnvironment = (home: string): Record<string, string | undefined> => ({
  ...Object.fromEntries(INHERITED.map((name) => [name, Deno.env.get(name)])),
  RUSTUP_HOME: Deno.env.get("RUSTUP_HOME") ?? join(homedir(), ".rustup"),
  HOME: home,
  USERPROFILE: home,
});
