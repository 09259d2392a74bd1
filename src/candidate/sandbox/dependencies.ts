import { dirname, isAbsolute, join, resolve } from "node:path";
import { gitFolders } from "../../workspace/git_folders.ts";
import { contains } from "../paths.ts";
import { inspect, readPlainText, realPaths } from "../plain_files.ts";
import { MANIFESTS, type Survey } from "../survey.ts";
import { interpreterOf } from "./toolchains.ts";

function foldersAbove(path: string): string[] {
  return path === dirname(path) ? [] : [dirname(path), ...foldersAbove(dirname(path))];
}

/** Packages outside the repository that its manifests name, such as `../common`. */
export function neighbours(root: string, { manifests }: Survey): string[] {
  const named = manifests.flatMap((manifest) =>
    [...readPlainText(join(root, manifest)).matchAll(/(?<=[\s"':])\.\.\/[^\s"']+/g)]
      .map(([path]) => resolve(root, dirname(manifest), path))
  );
  const isPackage = (folder: string): boolean => [...MANIFESTS].some((name) => inspect(join(folder, name)));
  return [...new Set(named)].filter((path) =>
    !contains(root, path) && !contains(path, root) && isPackage(path)
  );
}

/** The user's other code that this rests on: its neighbours, and the git repository of which it is one part. */
export function relatedProjects(root: string, survey: Survey): string[] {
  const whole = gitFolders(root) ? undefined : foldersAbove(root).find(gitFolders);
  return [...neighbours(root, survey), ...whole ? [whole] : []];
}

/** What else it needs from outside its root: interpreters, git's data and installed packages. */
export function dependencyPaths(root: string, { virtualenvs }: Survey): string[] {
  const git = gitFolders(root);
  return [
    ...realPaths([...virtualenvs, "node_modules"].map((path) => join(root, path))),
    ...virtualenvs.flatMap((path) => interpreterOf(join(root, path))),
    ...git ? [git.own, git.common] : [],
    ...foldersAbove(root).map((folder) => join(folder, "node_modules")),
  ].filter(isAbsolute);
}
