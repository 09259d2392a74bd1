import { isAbsolute, join } from "node:path";
import { messageOf } from "../../core/errors.ts";
import type { Job } from "../../core/job.ts";
import type { Env } from "../../core/platform.ts";
import { findProgram } from "../../core/process.ts";
import { readAsset } from "../../core/runtime.ts";
import { readHostFile } from "./changes.ts";
import { HOST_IDS, type HostId, HOSTS, type InstallScope, placesOf, SKILL_NAME } from "./hosts.ts";
import { readPart } from "./part.ts";
import { exists, layoutOf, serverPlace } from "./pieces.ts";
import { shortPath } from "./report.ts";
import { argvOf } from "./server_entry.ts";

export interface HostStatus {
  host: HostId;
  name: string;
  /** `absent`: the host is on this machine, but lex is not in it. */
  state: "installed" | "broken" | "absent";
  detail: string;
  fix?: string;
}

/** The hosts on this machine. `~/.agents` is shared by many, so it tells nothing. */
export async function detectHosts(env: Env): Promise<HostId[]> {
  const places = placesOf(env);
  const found: HostId[] = [];
  for (const id of HOST_IDS) {
    const signs = await Promise.all([
      ...HOSTS[id].commands.map((command) => findProgram(command, env)),
      ...(places ? HOSTS[id].user(places).folders : []).map(exists),
    ]);
    if (signs.some(Boolean)) found.push(id);
  }
  return found;
}

/** What is wrong with lex in one scope of a host: nothing, or undefined when it is not registered there. */
async function problemsIn(job: Job, id: HostId, scope: InstallScope): Promise<string[] | undefined> {
  const layout = layoutOf(job, id, scope);
  const { path, part } = await serverPlace(id, layout);
  let argv: string[];
  try {
    argv = argvOf(readPart(await readHostFile(path) ?? "", part)).map(String);
  } catch (error) {
    return [`${shortPath(job, path)}: ${messageOf(error)}`];
  }
  if (!argv.includes("mcp")) return undefined;
  const problems: string[] = [];
  if (!isAbsolute(argv[0]!) && !await findProgram(argv[0]!, job.env)) {
    problems.push(`${argv[0]} is not on PATH`);
  }
  for (const file of argv.filter(isAbsolute)) if (!await exists(file)) problems.push(`${file} is gone`);
  const skill = await readHostFile(join(layout.skills, SKILL_NAME, "SKILL.md")).catch(() => null);
  if (skill === null) problems.push("the skill is missing");
  else if (skill.replaceAll("\r\n", "\n") !== await readAsset(`skill/${SKILL_NAME}/SKILL.md`)) {
    problems.push("the skill was edited, or is from another version");
  }
  return problems;
}

/** Each host that is on this machine, or that lex is registered in, as read from the host's own files. */
export async function hostStatus(job: Job): Promise<HostStatus[]> {
  const detected = await detectHosts(job.env);
  const home = placesOf(job.env)?.home;
  const scopes: InstallScope[] = !home ? ["project"] : home === job.root ? ["user"] : ["user", "project"];
  const statuses: HostStatus[] = [];
  for (const host of HOST_IDS) {
    const { name } = HOSTS[host];
    const checked = await Promise.all(
      scopes.map(async (scope) => ({ scope, problems: await problemsIn(job, host, scope) })),
    );
    const present = checked.filter(({ problems }) => problems);
    const broken = present.find(({ problems }) => problems!.length > 0);
    const fix = `Run: lex setup --agents ${host}${broken?.scope === "project" ? " --project" : ""}`;
    if (broken) statuses.push({ host, name, state: "broken", detail: broken.problems!.join("; "), fix });
    else if (present.length > 0) {
      const detail = `skill and MCP server (${present.map(({ scope }) => scope).join(", ")})`;
      statuses.push({ host, name, state: "installed", detail });
    } else if (detected.includes(host)) {
      statuses.push({ host, name, state: "absent", detail: "lex is not installed in it", fix });
    }
  }
  return statuses;
}
