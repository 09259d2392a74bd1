import type { Task } from "../../core/confined.ts";
import type { SitesHost, SitesInput, SitesOutcome } from "../sites/host.ts";
import { workSites } from "../sites/work_sites.ts";
import { FindingHunt, type FixHost, UNLOCATED } from "./hunt.ts";

const fixFindings: Task<SitesInput, SitesOutcome, SitesHost & FixHost> = async (input, host, signal) => {
  const { sites, ...outcome } = await workSites(
    input,
    host,
    signal,
    (reach, syntax, imports) => new FindingHunt(input, host, reach, syntax, imports),
  );
  const left = sites.left.filter(({ path }) => path !== UNLOCATED);
  return { ...outcome, sites: { ...sites, found: sites.done + left.length, left } };
};

export default fixFindings;
