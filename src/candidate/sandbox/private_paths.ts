import { join } from "node:path";
import type { Job } from "../../core/job.ts";
import { type Env, homeFolder } from "../../core/platform.ts";
import { words } from "../paths.ts";
import { entriesOf, realPaths } from "../plain_files.ts";

/** Where people keep their own files, and programs their sockets. Commands see only the toolchains in them. */
const PRIVATE_AREAS = words("/home /root /Users /Volumes /mnt /media /run /tmp /var/tmp /var/folders");
/** Many programs share these folders of a home, so none counts as one toolchain's. */
const SHARED_IN_HOME = words(
  ".local .local/share .local/state .config .cache Library Documents Desktop Downloads",
);
/** Hidden even where the folder around them is shown. */
const CREDENTIALS_IN_HOME = words(`
  .ssh .gnupg .aws .azure .kube .docker .netrc .git-credentials .pgpass .pypirc .vault-token .password-store
  .config/gcloud .config/gh .config/op .config/git/credentials .local/share/keyrings .terraform.d .claude
  .claude.json .codex .cursor .gemini .agents/mcp.json .ollama/id_ed25519 .cache/huggingface/token
  .m2/settings.xml .gem/credentials .local/share/gem/credentials .hex/hex.config .pub-cache/credentials.json
  .mozilla Library/Keychains
`);
const SYSTEM_CREDENTIALS = words(
  "/etc/shadow /etc/shadow- /etc/gshadow /etc/gshadow- /etc/ssh /etc/ssl/private",
);

const notTheRoot = (path: string): boolean => path !== "/";

export const privateAreas = (env: Env): string[] =>
  realPaths([...PRIVATE_AREAS, env.TMPDIR]).filter(notTheRoot);

/** The folders where programs expect to keep the user's state. */
export const homeAreas = (env: Env): string[] =>
  realPaths([homeFolder(env), env.XDG_CACHE_HOME, env.XDG_CONFIG_HOME, env.XDG_DATA_HOME]).filter(notTheRoot);

/** Folders that hold too much to be shown for the sake of one program in them, as do those above them. */
export function sharedFolders(env: Env): string[] {
  const others = ["/home", "/Users"].flatMap((all) => entriesOf(all).map(({ name }) => join(all, name)));
  const homes = [...realPaths([homeFolder(env)]), "/root", ...others];
  return [
    ...privateAreas(env),
    ...homeAreas(env),
    ...homes.flatMap((home) => SHARED_IN_HOME.map((name) => join(home, name))),
  ];
}

/** The real paths of the user's credentials and of lex's own files. */
export function secretPaths({ env, config: { folders } }: Job): string[] {
  const home = homeFolder(env);
  const cargo = env.CARGO_HOME ?? (home && join(home, ".cargo"));
  return realPaths([
    ...home ? CREDENTIALS_IN_HOME.map((name) => join(home, name)) : [],
    ...cargo ? [join(cargo, "credentials"), join(cargo, "credentials.toml")] : [],
    ...SYSTEM_CREDENTIALS,
    ...Object.values(folders),
    // These still count when LEX_HOME is the repository's root.
    join(folders.config, "config.yaml"),
    join(folders.cache, "candidates"),
  ]);
}
