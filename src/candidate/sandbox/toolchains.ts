import { basename, delimiter, dirname, isAbsolute, join, resolve } from "node:path";
import { type Env, homeFolder } from "../../core/platform.ts";
import { keptVariables, LOCATES_TOOLS } from "../environment.ts";
import { words } from "../paths.ts";
import { entriesOf, inspect, readPlainText, realPath } from "../plain_files.ts";

const IN_HOME = words(`
  .pyenv .virtualenvs .conda .rye .nvm .fnm .volta .nodenv .bun .deno .yarn/berry .node_modules .rustup .cargo
  go/pkg sdk .goenv .sdkman .jdks .jenv .m2/repository .m2/wrapper .gradle .ivy2 .konan .dotnet .nuget/packages
  .rbenv .rvm .gem .asdf .ghcup .cabal .stack .opam .mix .hex .julia .pub-cache .swiftly .nix-profile .linuxbrew
  .local/bin .local/lib .local/include .local/pipx .tool-versions .python-version .nvmrc
  Library/Python Library/pnpm Library/Developer Library/Java
`);
const IN_DATA = words("uv/python uv/tools pipx virtualenvs pypoetry hatch pdm mise fnm pnpm gem mamba");
const IN_CONFIG = words("go/env mise/config.toml git/ignore");
const IN_CACHE = words(
  "deno node/corepack pypoetry/virtualenvs ms-playwright puppeteer Cypress coursier pre-commit",
);
/** Their tools write locks and indexes there even when they download nothing. */
const WRITTEN_BY_TOOLS =
  /\/(deno|\.cargo|\.gradle|\.m2\/(repository|wrapper)|\.ivy2|\.nuget\/packages|\.dotnet)$/;
const SYSTEM_PROGRAMS = /^(\/usr)?\/s?bin$/;

export function userCaches(env: Env, home: string): string {
  return Deno.build.os === "darwin"
    ? join(home, "Library/Caches")
    : env.XDG_CACHE_HOME ?? join(home, ".cache");
}

export const isWrittenByTools = (path: string, env: Env): boolean =>
  WRITTEN_BY_TOOLS.test(path) || [env.DENO_DIR, env.CARGO_HOME, env.GRADLE_USER_HOME].includes(path);

/** A folder of programs, and the installation that it belongs to. */
function withInstallation(folder: string): string[] {
  const packages = /^.*?\/node_modules(?=\/|$)/.exec(folder)?.[0];
  if (packages) return [packages];
  return /^(s?bin|shims|condabin|libexec)$/.test(basename(folder)) ? [folder, dirname(folder)] : [folder];
}

/** Where the links in a folder of programs lead, step by step. */
function linkedPrograms(folder: string): string[] {
  return entriesOf(folder).filter((entry) => entry.isSymlink).flatMap(({ name }) => {
    const real = realPath(join(folder, name));
    if (!real) return [];
    const next = resolve(realPath(folder)!, Deno.readLinkSync(join(folder, name)));
    return [next, real].flatMap((file) => [file, ...withInstallation(dirname(file))]);
  });
}

export const interpreterOf = (virtualenv: string): string[] => [
  ...withInstallation(
    /^home\s*=\s*(.+?)\s*$/m.exec(readPlainText(join(virtualenv, "pyvenv.cfg")))?.[1] ?? "",
  ),
  ...linkedPrograms(join(virtualenv, "bin")),
];

/** The paths that may hold the user's compilers, runtimes and downloaded packages. Some do not exist. */
export function toolchainPaths(env: Env): string[] {
  const home = homeFolder(env);
  const named = Object.entries(keptVariables(env)).filter(([name]) => LOCATES_TOOLS.test(name))
    .flatMap(([, value]) => value.split(delimiter)).filter(isAbsolute);
  const programs = (env.PATH ?? "").split(delimiter).filter((path) =>
    isAbsolute(path) && !SYSTEM_PROGRAMS.test(path)
  );
  const inside = (folder: string, names: string[]): string[] => names.map((name) => join(folder, name));
  const usual = home === undefined ? [] : [
    ...inside(home, IN_HOME),
    ...inside(env.XDG_DATA_HOME ?? join(home, ".local/share"), IN_DATA),
    ...inside(env.XDG_CONFIG_HOME ?? join(home, ".config"), IN_CONFIG),
    ...inside(join(home, "Library/Application Support"), [...IN_DATA, ...IN_CONFIG]),
    ...inside(userCaches(env, home), IN_CACHE),
  ];
  const installed = programs.flatMap((folder) => [...withInstallation(folder), ...linkedPrograms(folder)]);
  const interpreters = [...new Set([...named, ...installed])]
    .filter((path) => inspect(join(path, "pyvenv.cfg"))).flatMap(interpreterOf);
  const paths = new Set([...named, ...usual, ...installed, ...interpreters]);
  return [...paths].filter(isAbsolute).map((path) => resolve(path));
}
