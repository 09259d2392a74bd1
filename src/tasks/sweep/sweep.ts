import { plural } from "../../core/text.ts";
import type { SweepOrder } from "../../packet/packet.ts";
import { previewSites } from "../sites/preview.ts";
import { findSites, SiteRun } from "../sites/site_run.ts";
import type { OrderedTask } from "../task.ts";

const sweep: OrderedTask = {
  async run(job, run, options) {
    const { replace } = run.record.packet.order as SweepOrder;
    await using sites = new SiteRun(job, run, options);
    const outcome = await sites.work("sweep", {}, replace === undefined);
    const nothing = `Nothing matches in ${plural(outcome.filesRead ?? 0, "file")}.`;
    await sites.conclude(outcome, [...outcome.sites.found === 0 ? [nothing] : [], ...outcome.notes ?? []]);
  },
  preview: async (job, packet) => previewSites(job, packet, await findSites(job, packet, "sweep"), "site"),
};

export default sweep;
