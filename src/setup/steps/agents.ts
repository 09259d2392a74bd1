import type { Job } from "../../core/job.ts";
import { type Finding, finding } from "../finding.ts";
import { detectHosts, HOST_IDS, type HostId, HOSTS, installHosts } from "../hosts/install.ts";
import type { SetupOptions } from "./options.ts";

async function pickHosts(job: Job, { asker, dryRun }: SetupOptions): Promise<HostId[]> {
  const found = await detectHosts(job.env);
  if (dryRun) return found;
  const options = HOST_IDS.map((id) => ({
    value: id,
    label: HOSTS[id].name,
    hint: found.includes(id) ? "found" : undefined,
  }));
  return await asker.chooseSeveral("Which agents should hand work to lex?", options, found);
}

export async function agentsStep(job: Job, options: SetupOptions): Promise<Finding[]> {
  const { dryRun, project } = options;
  const hosts = options.agents ?? await pickHosts(job, options);
  if (hosts.length === 0) {
    return [
      finding(
        "agents",
        "skipped",
        options.agents ? "none wanted" : "none found or chosen; `lex setup --agents NAME` adds one",
      ),
    ];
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
