import { type Finding, finding } from "../finding.ts";
import { HOST_IDS, type HostId, HOSTS } from "../hosts/hosts.ts";
import { installHosts } from "../hosts/install.ts";
import { detectHosts } from "../hosts/status.ts";
import type { Setup } from "./options.ts";

async function pickHosts({ job, asker, dryRun }: Setup): Promise<HostId[]> {
  const found = await detectHosts(job.env);
  if (dryRun) return found;
  const options = HOST_IDS.map((id) => ({
    value: id,
    label: HOSTS[id].name,
    hint: found.includes(id) ? "found" : undefined,
  }));
  return await asker.chooseSeveral("Which agents should hand work to lex?", options, found);
}

export async function agentsStep(setup: Setup): Promise<Finding[]> {
  const { job, agents, dryRun, project } = setup;
  const hosts = agents ?? await pickHosts(setup);
  if (hosts.length === 0) {
    const why = agents ? "none wanted" : "none found or chosen; `lex setup --agents NAME` adds one";
    return [finding("agents", "skipped", why)];
  }
  const reports = await installHosts(job, { hosts, scope: project ? "project" : "user", dryRun });
  return reports.flatMap(({ name, changed, summary, warnings }) => [
    finding(
      "agents",
      changed && dryRun ? "planned" : "ok",
      `${name}: ${summary}`,
      changed && !dryRun ? `Restart ${name} to use it.` : undefined,
    ),
    ...warnings.map((warning) => finding("agents", "warning", `${name}: ${warning}`)),
  ]);
}
