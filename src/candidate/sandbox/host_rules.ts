import { basename, dirname, join } from "node:path";
import type { Job } from "../../core/job.ts";
import { homeFolder } from "../../core/platform.ts";
import { hashOf } from "../../workspace/change.ts";
import { gitFolders } from "../git_folders.ts";
import { grantsFor } from "../grants.ts";
import { contains } from "../paths.ts";
import { entriesOf, inspect, realPath, textOf } from "../plain_files.ts";
import { mayHoldSecrets, standIn } from "../secrets.ts";
import type { Survey } from "../survey.ts";
import type { Rule } from "./rules.ts";
import { dependencyPaths, isWrittenByTools, toolchainPaths } from "./toolchains.ts";

/** Where people keep their own files, and programs their sockets. Commands see only the toolchains in them. */
const PRIVATE_AREAS = [
  "/home",
  "/root",
  "/Users",
  "/Volumes",
  "/mnt",
  "/media",
  "/run",
  "/tmp",
  "/var/tmp",
  "/var/folders",
];
/** Many programs share these folders of a home, so none counts as one toolchain's. */
const SHARED_IN_HOME = [
  ".local",
  ".local/share",
  ".local/state",
  ".config",
  ".cache",
  "Library",
  "Documents",
  "Desktop",
  "Downloads",
];
/** Hidden even where the folder around them is shown. */
const CREDENTIALS_IN_HOME = `
  .ssh .gnupg .aws .azure .kube .docker .netrc .git-credentials .pgpass .pypirc .vault-token .password-store
  .config/gcloud .config/gh .config/op .config/git/credentials .local/share/keyrings .terraform.d .claude
  .claude.json .codex .cursor .gemini .agents/mcp.json .ollama/id_ed25519 .cache/huggingface/token .m2/settings.xml
  .gem/credentials .local/share/gem/credentials .hex/hex.config .pub-cache/credentials.json .mozilla Library/Keychains
`.trim().split(/\s+/);
const SYSTEM_CREDENTIALS = ["/etc/shadow", "/etc/shadow-", "/etc/gshadow", "/etc/ssh", "/etc/ssl/private"];

const existing = (paths: readonly (string | undefined)[]): string[] =>
  paths.flatMap((path) => (path && realPath(path)) || []);

const hide = (path: string): Rule => ({ access: "none", path });

/** The real paths of the user's credentials and of lex's own files. */
export function secretPaths(job: Job): string[] {
  const home = homeFolder(job.env);
  const cargo = job.env.CARGO_HOME ?? (home && join(home, ".cargo"));
  return existing([
    ...home ? CREDENTIALS_IN_HOME.map((name) => join(home, name)) : [],
    ...cargo ? [join(cargo, "credentials"), join(cargo, "credentials.toml")] : [],
    ...SYSTEM_CREDENTIALS,
    ...Object.values(job.config.folders),
    join(job.config.folders.config, "config.yaml"),
    join(job.config.folders.cache, "candidates"),
  ]);
}

/** Rules that show a path, by its real name and by the name that led there. */
export function reveal(path: string, access: "read" | "write" | "discard" = "read"): Rule[] {
  const real = realPath(path);
  if (!real) return [];
  return [{ access, path: real }, ...real === path ? [] : [{ access: "link" as const, path, to: real }]];
}

const mountPoints = (): string[] =>
  textOf("/proc/self/mountinfo").split("\n").flatMap((line) => line.split(" ")[4] ?? []);

/** Whether an overlay can be laid on a folder: not when something is mounted inside it. */
export function canOverlay(folder: string, mounts = mountPoints()): boolean {
  return inspect(folder)?.isDirectory === true && !mounts.some((point) => point.startsWith(`${folder}/`));
}

/** A read-only mount does not stop a connection to a socket, so each one in use on the host is covered. */
export function socketRules(job: Job): Rule[] {
  const { read, write } = grantsFor(job);
  const granted = existing([...read, ...write]);
  const named = [...textOf("/proc/net/unix").matchAll(/^(?:\S+\s+){7}(\/.*)$/gm)].map(([, path]) => path);
  return existing([...new Set(named)])
    .filter((path) => inspect(path)?.isSocket && !granted.some((grant) => contains(grant, path))).map(hide);
}

/** Puts copies without secrets, kept in `folder`, in the place of these files. */
function standInRules(files: readonly string[], folder: string): Rule[] {
  return existing(files).flatMap((path): Rule[] => {
    const text = standIn(path);
    if (text === undefined) return [];
    const from = join(folder, `${hashOf(path).slice(0, 12)}-${basename(path)}`);
    Deno.writeTextFileSync(from, text);
    return [{ access: "read", path, from }];
  });
}

/** What commands may see of the machine around the candidate. Stand-ins for files are written to `folder`. */
export function hostRules(job: Job, survey: Survey, options: { overlays: boolean; folder: string }): Rule[] {
  const named = homeFolder(job.env);
  const homes = existing([named]).filter((path) => path !== "/");
  const areas = existing([...PRIVATE_AREAS, job.env.TMPDIR]).filter((path) => path !== "/");
  const others = [
    "/root",
    ...["/home", "/Users"].flatMap((all) => entriesOf(all).map(({ name }) => join(all, name))),
  ];
  const tooWide = [
    job.root,
    ...areas,
    ...[...homes, ...others].flatMap((home) => SHARED_IN_HOME.map((name) => join(home, name))),
  ];
  const secrets = secretPaths(job);
  const shown = [...new Set([...toolchainPaths(job.env, named), ...dependencyPaths(job.root, survey)])]
    .filter((path) => {
      const real = realPath(path);
      return real && !contains(job.root, real) && !tooWide.some((wide) =>
        `${wide}/`.startsWith(join(real, "/"))
      ) &&
        !secrets.some((secret) => real.startsWith(`${secret}/`));
    });
  const mounts = mountPoints();
  const discards = (path: string): boolean =>
    options.overlays && isWrittenByTools(path, job.env) && canOverlay(realPath(path)!, mounts);
  const git = gitFolders(job.root);
  const settings = [
    ...shown.filter((path) => !shown.includes(dirname(path)) && !path.startsWith("/usr")).flatMap((folder) =>
      entriesOf(folder).filter(({ name }) => mayHoldSecrets(name)).map(({ name }) => join(folder, name))
    ),
    ...git && !contains(job.root, git.common) ? [join(git.common, "config")] : [],
    ...homes.flatMap((home) =>
      [".cargo/config.toml", ".config/go/env", ".npmrc"].map((name) => join(home, name))
    ),
  ];
  const { read, write } = grantsFor(job);
  const outside = (path: string): boolean => !contains(job.root, realPath(path) ?? path);
  const granted = existing([...read, ...write]);
  return [
    ...areas.map(hide),
    ...homes.map((path): Rule => ({ access: "scratch", path })),
    ...shown.flatMap((path) => reveal(path, discards(path) ? "discard" : "read")).filter(({ path }) =>
      !contains(job.root, path)
    ),
    ...standInRules(settings, options.folder).filter(({ path }) => !granted.includes(path) && outside(path)),
    ...secrets.filter(outside).map(hide),
    ...read.filter(outside).flatMap((path) => reveal(path)),
    ...write.filter(outside).flatMap((path) => reveal(path, "write")),
  ].filter(({ path }) => !contains(job.root, path));
}
