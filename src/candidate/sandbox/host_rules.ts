import { basename, dirname, join } from "node:path";
import type { Job } from "../../core/job.ts";
import { homeFolder } from "../../core/platform.ts";
import { hashOf } from "../../workspace/change.ts";
import { gitFolders } from "../../workspace/git_folders.ts";
import { grantsFor } from "../grants.ts";
import { contains, words } from "../paths.ts";
import { entriesOf, inspect, readPlainText, realPath, realPaths } from "../plain_files.ts";
import { mayHoldSecrets, standIn } from "../../workspace/secrets.ts";
import { type Survey, surveyRepository } from "../survey.ts";
import { dependencyPaths, relatedProjects } from "./dependencies.ts";
import { homeAreas, privateAreas, secretPaths, sharedFolders } from "./private_paths.ts";
import type { Rule } from "./rules.ts";
import { isWrittenByTools, toolchainPaths } from "./toolchains.ts";

const SETTINGS_IN_HOME = words(".npmrc .cargo/config.toml .config/go/env");

const hide = (path: string): Rule => ({ access: "none", path });

/** Rules that show a path, by its real name and by the name that led there. */
export function reveal(path: string, access: "read" | "write" | "discard" = "read"): Rule[] {
  const real = realPath(path);
  if (!real) return [];
  return [{ access, path: real }, ...real === path ? [] : [{ access: "link" as const, path, to: real }]];
}

/** Why an overlay cannot be laid on a folder, if that can be told without trying. */
export function overlayProblem(folder: string): string | undefined {
  const info = inspect(folder);
  if (!info?.isDirectory) return "it is not a folder";
  // Only the user's own ids exist in the sandbox, and a file with another cannot be copied up to be changed.
  if (info.uid !== Deno.uid() || info.gid !== Deno.gid()) return "it belongs to another user or group";
  const escaped = folder.replace(
    /[ \t\n\\]/g,
    (each) => `\\${each.charCodeAt(0).toString(8).padStart(3, "0")}`,
  );
  const isInside = (line: string): boolean => line.split(" ")[4]?.startsWith(`${escaped}/`) ?? false;
  return readPlainText("/proc/self/mountinfo").split("\n").some(isInside)
    ? "something is mounted inside it"
    : undefined;
}

/** A read-only mount does not stop a connection to a socket, so each one in use on the host is covered. */
export function socketRules(job: Job): Rule[] {
  const { read, write } = grantsFor(job);
  const granted = realPaths([...read, ...write]);
  const named = readPlainText("/proc/net/unix").matchAll(/^(?:\S+ +){7}(\/.*)$/gm).map(([, path]) => path);
  return realPaths([...new Set(named)])
    .filter((path) => inspect(path)?.isSocket && !granted.some((grant) => contains(grant, path))).map(hide);
}

/** The toolchains and dependencies to show: those outside the repository that expose nothing else. */
function pathsToShow(job: Job, survey: Survey): { tools: string[]; projects: string[] } {
  const [shared, secrets] = [sharedFolders(job.env), secretPaths(job)];
  const holds = (outer: string, inner: string): boolean => `${inner}/`.startsWith(join(outer, "/"));
  const isFit = (path: string): boolean => {
    const real = realPath(path);
    return real !== null && !holds(job.root, real) && !shared.some((folder) => holds(real, folder)) &&
      !secrets.some((secret) => real.startsWith(`${secret}/`));
  };
  const tools = new Set([...toolchainPaths(job.env), ...dependencyPaths(job.root, survey)]);
  return {
    tools: [...tools].filter((path) => isFit(path) && !holds(realPath(path)!, job.root)),
    projects: relatedProjects(job.root, survey).filter(isFit),
  };
}

/** The files with secrets among what is shown, each with the text to put in its place. */
function secretsInSight(job: Job, tools: readonly string[], projects: readonly Survey[]): [string, string][] {
  const home = homeFolder(job.env);
  const git = gitFolders(job.root);
  const files = [
    ...tools.filter((path) => !/^\/(usr|nix)\//.test(path) && !tools.includes(dirname(path))).flatMap((
      folder,
    ) => entriesOf(folder).filter(({ name }) => mayHoldSecrets(name)).map(({ name }) => join(folder, name))),
    ...git ? [join(git.common, "config")] : [],
    ...home ? SETTINGS_IN_HOME.map((name) => join(home, name)) : [],
  ];
  return [
    ...files.map((file) => [file, standIn(basename(file), readPlainText(file))]).filter((
      pair,
    ): pair is [string, string] => pair[1] !== undefined),
    ...projects.flatMap(({ root, standIns }) =>
      [...standIns].map(([path, text]): [string, string] => [join(root, path), text])
    ),
  ];
}

function grantRules(job: Job): Rule[] {
  const { read, write } = grantsFor(job);
  // Inside a folder that commands may write, they could turn a granted path into a link to anywhere.
  const isSafe = (path: string): boolean =>
    !write.some((folder) => folder !== path && contains(folder, path));
  return [
    ...read.filter(isSafe).flatMap((path) => reveal(path)),
    ...write.filter(isSafe).flatMap((path) => reveal(path, "write")),
  ];
}

/** What commands may see of the machine around the candidate. Stand-ins for files are written to `folder`. */
export function hostRules(job: Job, survey: Survey, options: { overlays: boolean; folder: string }): Rule[] {
  const { tools, projects } = pathsToShow(job, survey);
  const surveys = realPaths(projects).map((root) => surveyRepository(root, [], new Set()));
  const discards = (path: string): boolean =>
    options.overlays && isWrittenByTools(path, job.env) && !overlayProblem(realPath(path)!);
  const standIns = secretsInSight(job, tools, surveys).flatMap(([file, text]) =>
    realPaths([file]).map((path): Rule => {
      const from = join(options.folder, `${hashOf(path).slice(0, 12)}-${basename(file)}`);
      Deno.writeTextFileSync(from, text);
      return { access: "read", path, from };
    })
  );
  return [
    ...privateAreas(job.env).map(hide),
    ...homeAreas(job.env).map((path): Rule => ({ access: "scratch", path })),
    ...[...tools, ...projects].flatMap((path) => reveal(path, discards(path) ? "discard" : "read")),
    ...standIns,
    ...[...secretPaths(job), ...realPaths(surveys.map(({ root }) => join(root, ".lex")))].map(hide),
    ...grantRules(job),
  ].filter(({ path }) => !contains(job.root, path));
}
