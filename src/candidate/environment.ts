import { join } from "node:path";
import type { Job } from "../core/job.ts";
import type { Env } from "../core/platform.ts";
import { definedOnly } from "../core/process.ts";
import { grantsFor } from "./grants.ts";
import { words } from "./paths.ts";
import { looksSecret } from "../workspace/secrets.ts";

const anyOf = (names: string): RegExp =>
  new RegExp(`^(${words(names).join("|").replaceAll("*", ".*")})$`, "i");

/** Variables that say where a toolchain is. Commands may read the folders that they name. */
export const LOCATES_TOOLS = anyOf(`
  PATH LD_LIBRARY_PATH DYLD_*_PATH LIBRARY_PATH CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH PKG_CONFIG_PATH
  CMAKE_PREFIX_PATH SDKROOT DEVELOPER_DIR CC CXX
  PYTHONPATH PYTHONHOME PYTHONUSERBASE VIRTUAL_ENV PYENV_ROOT CONDA_PREFIX MAMBA_ROOT_PREFIX WORKON_HOME
  UV_PYTHON_INSTALL_DIR UV_TOOL_DIR UV_PROJECT_ENVIRONMENT POETRY_HOME POETRY_VIRTUALENVS_PATH PIPX_HOME
  NODE_PATH NVM_DIR FNM_DIR VOLTA_HOME PNPM_HOME COREPACK_HOME BUN_INSTALL DENO_DIR PLAYWRIGHT_BROWSERS_PATH
  GOROOT GOPATH GOMODCACHE CARGO_HOME RUSTUP_HOME
  JAVA_HOME CLASSPATH MAVEN_HOME M2_HOME GRADLE_HOME GRADLE_USER_HOME SDKMAN_DIR ANDROID_HOME
  DOTNET_ROOT NUGET_PACKAGES GEM_HOME GEM_PATH RBENV_ROOT BUNDLE_PATH PERL5LIB
  ASDF_DIR ASDF_DATA_DIR MISE_DATA_DIR LOCALE_ARCHIVE
`);

const HARMLESS = anyOf(`
  HOME USER LOGNAME SHELL LANG LANGUAGE LC_* TZ CI XDG_DATA_HOME XDG_CONFIG_HOME XDG_CACHE_HOME
  CFLAGS CXXFLAGS CPPFLAGS LDFLAGS MAKEFLAGS MACOSX_DEPLOYMENT_TARGET NIX_CFLAGS_* NIX_LDFLAGS* NIX_CC*
  PYTHONHASHSEED PYTHONUTF8 PYTHONWARNINGS PYENV_VERSION CONDA_DEFAULT_ENV
  NODE_ENV NODE_OPTIONS GOFLAGS GOTOOLCHAIN GOEXPERIMENT GOWORK GO111MODULE CGO_*
  RUSTFLAGS RUSTDOCFLAGS RUSTUP_TOOLCHAIN CARGO_INCREMENTAL CARGO_BUILD_JOBS RBENV_VERSION ASDF_*_VERSION
  SystemRoot SystemDrive windir ComSpec PATHEXT OS USERNAME USERPROFILE HOMEDRIVE HOMEPATH APPDATA
  LOCALAPPDATA ProgramData ProgramFiles* CommonProgramFiles* PROCESSOR_* NUMBER_OF_PROCESSORS
  PSModulePath INCLUDE LIB LIBPATH
`);

/** Where commands may write besides the candidate, as they see it. */
export interface Scratch {
  temp: string;
  /** Build caches, kept between runs. */
  cache: string;
}

/** Stands in the temp folder for the user's own, which may hold tokens or sign with a key. */
export const GIT_CONFIG = {
  name: ".gitconfig",
  text: "[user]\nname = lex\nemail = lex@localhost\n[safe]\ndirectory = *\n[core]\nexcludesFile =\n",
};

function ownVariables({ temp, cache }: Scratch): Record<string, string> {
  return {
    TMPDIR: temp,
    TEMP: temp,
    TMP: temp,
    TERM: "dumb",
    NO_COLOR: "1",
    // With the repository's own __pycache__ folders left out, no stale bytecode can run.
    PYTHONDONTWRITEBYTECODE: "1",
    PYTHONUNBUFFERED: "1",
    // To a pipe, Python on Windows writes a code page, and fails on a character that the code page lacks.
    PYTHONIOENCODING: "utf-8",
    UV_NO_SYNC: "1",
    UV_CACHE_DIR: join(cache, "uv"),
    GOCACHE: join(cache, "go"),
    CCACHE_DIR: join(cache, "ccache"),
    npm_config_cache: join(cache, "npm"),
    npm_config_update_notifier: "false",
    DENO_NO_UPDATE_CHECK: "1",
    GIT_OPTIONAL_LOCKS: "0",
    GIT_CONFIG_GLOBAL: join(temp, GIT_CONFIG.name),
  };
}

/** Without a network, these tools would retry for minutes before they said so. */
export const OFFLINE: Env = {
  npm_config_fetch_retries: "0",
  PIP_RETRIES: "0",
  CARGO_NET_OFFLINE: "true",
  GOPROXY: "off",
};

/**
 * For a sandbox with no /tmp and no loopback of its own. Java ignores TMPDIR, and reaches 127.0.0.1 by an IPv6
 * address, which such a sandbox cannot allow.
 */
export const javaVariables = (temp: string): Env => ({
  JAVA_TOOL_OPTIONS: `"-Djava.io.tmpdir=${temp}" -Djava.net.preferIPv4Stack=true`,
});

/** The user's variables that pass without a grant. */
export function keptVariables(env: Env): Record<string, string> {
  const passes = ([name, value]: [string, string]): boolean =>
    (LOCATES_TOOLS.test(name) || HARMLESS.test(name)) && !looksSecret(name, value);
  return Object.fromEntries(Object.entries(definedOnly(env)).filter(passes));
}

/** All that a command gets. A granted variable outranks lex's own. */
export function commandEnvironment(job: Job, scratch: Scratch, extra: Env = {}): Record<string, string> {
  const granted = definedOnly(Object.fromEntries(grantsFor(job).env.map((name) => [name, job.env[name]])));
  return { ...keptVariables(job.env), ...ownVariables(scratch), ...definedOnly(extra), ...granted };
}

/** The names of the user's variables that commands do not get. */
export function removedVariables(job: Job): string[] {
  const given = commandEnvironment(job, { temp: "", cache: "" });
  return Object.keys(definedOnly(job.env)).filter((name) => !Object.hasOwn(given, name)).sort();
}
