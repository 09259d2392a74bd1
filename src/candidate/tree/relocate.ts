import { posix, win32 } from "node:path";
import type { Env, Os } from "../../core/platform.ts";
import { keptVariables, LOCATES_TOOLS } from "../environment.ts";
import { below, respell } from "../paths.ts";
import { entriesOf, inspect, readPlainText } from "../plain_files.ts";

/** A mirror at another path than the repository's. Whatever names the one must come to name the other. */
export interface Relocation {
  root: string;
  mirror: string;
  os?: Os;
}

const pathsFor = (os: Os = Deno.build.os): typeof posix => os === "windows" ? win32 : posix;

/** Installers write the repository's path into these: launchers, shims and editable installs. */
export function namesRoot(path: string, virtualenvs: readonly string[]): boolean {
  if (/(^|\/)node_modules\/\.bin\/[^/]+$/.test(path)) return true;
  const virtualenv = virtualenvs.find((folder) => path.startsWith(`${folder}/`));
  return virtualenv !== undefined &&
    /^(bin|Scripts)\/[^/]+$|\.(pth|egg-link)$|\/_+editable_[^/]*\.py$/.test(
      path.slice(virtualenv.length + 1),
    );
}

/** The target for the mirror's copy of the link at `path`. */
export function moveLink({ root, mirror, os }: Relocation, path: string, target: string): string {
  const { resolve, dirname, join, isAbsolute } = pathsFor(os);
  const destination = resolve(root, dirname(path), target.replace(/^\\\\\?\\/, ""));
  const inside = below(root, destination, os);
  if (inside === undefined) return destination;
  // A junction, the link that Windows lets anyone make, must be absolute.
  const staysInside = !isAbsolute(target) &&
    below(mirror, resolve(mirror, dirname(path), target), os) === inside;
  return staysInside && os !== "windows" ? target : join(mirror, inside);
}

/** The folders that one file of an editable install makes Python search. */
export function editableFolders(name: string, text: string, os?: Os): string[] {
  const { dirname, isAbsolute } = pathsFor(os);
  if (/\.(pth|egg-link)$/.test(name)) return text.split(/\r?\n/).filter(isAbsolute);
  const mapping = /^MAPPING\b.*$/m.exec(text)?.[0] ?? "";
  return [...mapping.matchAll(/'([\w.]+)': '([^']+)'/g)].map(([, module, path]) =>
    module!.split(".").reduce((folder) => dirname(folder), path!.replaceAll("\\\\", "\\"))
  );
}

function editableInstalls(prefix: string): string[] {
  const { join } = pathsFor();
  const versions = entriesOf(join(prefix, "lib")).filter(({ name }) => /^(python|pypy)\d/.test(name));
  return [join(prefix, "Lib"), ...versions.map(({ name }) => join(prefix, "lib", name))]
    .map((library) => join(library, "site-packages"))
    .flatMap((site) =>
      entriesOf(site).filter(({ name }) => /\.(pth|egg-link)$|^__editable__.*\.py$/.test(name))
        .flatMap(({ name }) => editableFolders(name, readPlainText(join(site, name))))
    );
}

/** The Python installations that a command may use, outside the repository. */
function pythonPrefixes(env: Env): string[] {
  const { join, dirname, delimiter, isAbsolute } = pathsFor();
  const home = env.HOME ?? env.USERPROFILE ?? "";
  const collections = [
    join(env.PYENV_ROOT ?? join(home, ".pyenv"), "versions"),
    env.WORKON_HOME ?? join(home, ".virtualenvs"),
  ]
    .concat([".cache", "Library/Caches"].map((caches) => join(home, caches, "pypoetry/virtualenvs")));
  return [
    ...[env.VIRTUAL_ENV ?? "", env.CONDA_PREFIX ?? "", join(home, ".local")],
    ...(env.PATH ?? "").split(delimiter).map(dirname),
    ...collections.flatMap((folder) => entriesOf(folder).map(({ name }) => join(folder, name))),
  ].filter((path) => isAbsolute(path) && inspect(path));
}

/** Variables that point into the repository, moved; and PYTHONPATH, to outrank editable installs kept elsewhere. */
export function moveVariables(move: Relocation, env: Env, virtualenvs: readonly string[]): Env {
  const { root, mirror, os } = move;
  const { join, delimiter } = pathsFor(os);
  const moved = Object.fromEntries(
    Object.entries(keptVariables(env)).filter(([name]) => LOCATES_TOOLS.test(name))
      .map(([name, value]) => [name, respell(value, root, mirror, os)]),
  );
  // Windows' launchers are programs that name the original virtualenv, and cannot be rewritten.
  const launched = os === "windows" ? virtualenvs.map((folder) => join(root, folder)) : [];
  const editable = [...new Set([...pythonPrefixes(env), ...launched])].flatMap(editableInstalls)
    .flatMap((folder) => below(root, folder, os) ?? []).map((path) => join(mirror, path));
  const search = [...new Set([moved.PYTHONPATH ?? "", ...editable])].filter(Boolean);
  return { ...moved, PYTHONPATH: search.join(delimiter) || undefined };
}
