import { sep } from "node:path";
import type { Job } from "../../core/job.ts";
import { homeFolder } from "../../core/platform.ts";
import type { Action } from "./changes.ts";
import { type HostId, HOSTS, type InstallScope } from "./hosts.ts";
import type { Role } from "./pieces.ts";

const ROLE_NAMES: Record<Role, string> = {
  skill: "skill",
  auditor: "auditor",
  server: "MCP server",
  instructions: "AGENTS.md block",
  superseded: "local-executor 0.1's files",
};

export interface FileReport {
  path: string;
  role: Role;
  action: Action;
  /** Why it was skipped. */
  problem?: string;
  /** Where its earlier content lies. */
  backup?: string;
}

export interface HostReport {
  host: HostId;
  name: string;
  scope: InstallScope;
  changed: boolean;
  /** One line, without the host's name. */
  summary: string;
  /** Files that were left alone, and what else the user must know. */
  warnings: string[];
  files: FileReport[];
}

export function shortPath(job: Job, path: string): string {
  const home = homeFolder(job.env);
  return home && path.startsWith(home + sep) ? `~${path.slice(home.length)}` : path;
}

export function reportFor(
  job: Job,
  host: HostId,
  scope: InstallScope,
  files: FileReport[],
  notes: string[],
): HostReport {
  const changed = files.filter(({ action }) => action !== "unchanged" && action !== "skipped");
  const skipped = files.filter(({ action }) => action === "skipped");
  const roles = [...new Set(changed.map(({ role }) => ROLE_NAMES[role]))].join(", ");
  const backups = changed.some(({ backup }) => backup)
    ? `; what was replaced is in ${shortPath(job, `${job.config.folders.data}${sep}backups`)}`
    : "";
  const leftAlone = skipped.map(({ path, problem, backup }) =>
    `Left ${shortPath(job, path)} alone: ${problem}.${
      backup ? ` Its backup is ${shortPath(job, backup)}.` : ""
    }`
  );
  return {
    host,
    name: HOSTS[host].name,
    scope,
    changed: changed.length > 0,
    summary: roles ? roles + backups : skipped.length > 0 ? "nothing changed" : "up to date",
    warnings: [...leftAlone, ...notes],
    files,
  };
}
