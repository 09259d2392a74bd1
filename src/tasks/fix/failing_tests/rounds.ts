import type { Job } from "../../../core/job.ts";
import { plural } from "../../../core/text.ts";
import { recordBaseline, recordSites, recordVerdict } from "../../../run/record/enter.ts";
import type { SitesRecord } from "../../../run/record/record.ts";
import type { Run } from "../../../run/record/run.ts";
import { siteStatus } from "../../../run/status.ts";
import type { Trial } from "../../../verify/trial.ts";
import { combine, type FileChange, isChange } from "../../../workspace/change.ts";
import type { SitesOutcome } from "../../sites/host.ts";
import type { Inquiry } from "./inquiry.ts";
import { countFailures, siteOf, sitesWith } from "./report.ts";
import { LIKELIEST, type Suspect } from "./score.ts";
import type { Cure, SuspectSearch } from "./try_suspects.ts";

const MAX_NAMED = 3;

/** What the rounds have come to, kept in the run so that an interruption loses none of it. */
export class Rounds {
  readonly #cures: Cure[] = [];
  #left: SitesRecord["left"] = [];
  /** The command's run on the changes so far, unless it passes. */
  #failure: Trial | undefined;
  #log = "";
  /** Until the command has run, it is known only to fail. */
  #passes = false;

  constructor(
    private readonly job: Job,
    private readonly run: Run,
    private readonly earlier?: SitesOutcome,
  ) {}

  get changes(): FileChange[] {
    return this.#cures.reduce(
      (all, { verdict }) => combine(all, verdict.changes),
      this.earlier?.changes ?? [],
    )
      .filter(isChange);
  }

  async begin({ baseline, failure }: Inquiry): Promise<void> {
    [this.#failure, this.#passes, this.#log] = [failure, !failure, baseline.log];
    for (const message of baseline.warnings) this.run.warn(message);
    if (this.#cures.length === 0) await this.run.write("before.log", baseline.log);
  }

  async note(suspects: readonly Suspect[], search: SuspectSearch): Promise<void> {
    const { cure } = search;
    if (cure) {
      this.#cures.push(cure);
      [this.#failure, this.#passes, this.#log] = [cure.stillFails, !cure.stillFails, cure.verdict.log];
    }
    this.#left = suspects.filter((suspect) => !this.#passes && suspect !== cure?.suspect).slice(0, LIKELIEST)
      .map((suspect) => {
        const { attempts, dropped } = search.outcomeOf(suspect);
        return siteOf(
          suspect,
          dropped ?? (attempts > 0 ? `${plural(attempts, "attempt")} failed` : "not tried"),
        );
      });
    const { done, found } = await this.#record();
    this.job.emit({ type: "sites", done, found: Math.min(found, done + 1) });
    await this.run.save();
  }

  async conclude(stopped?: string): Promise<void> {
    const { run, changes } = this;
    const sites = await this.#record();
    const last = this.#cures.at(-1)?.verdict;
    const inDoubt = sites.doubt !== undefined;
    const status = siteStatus(run.record.packet, sites, inDoubt ? "unproven" : "verified");
    const names = [
      ...new Set(this.#cures.map(({ suspect: { path, symbol } }) => symbol ? `${path}#${symbol}` : path)),
    ];
    const more = names.length > MAX_NAMED ? ` and ${names.length - MAX_NAMED} more` : "";
    const message = [
      this.earlier?.sites.done && `${plural(this.earlier.sites.done, "finding")} fixed.`,
      names.length > 0 && `${inDoubt ? "Changed" : "Fixed"} ${names.slice(0, MAX_NAMED).join(", ")}${more}.`,
      stopped,
      this.#passes && (last?.message ?? "The command passes."),
      this.#failure && `${countFailures(this.#failure)}:\n${this.#failure.excerpt}`,
    ].filter(Boolean).join(" ");
    await recordVerdict(run, {
      status,
      message,
      changes,
      log: this.#log,
      tests: this.#passes ? "passed" : "failed",
    });
  }

  async #record(): Promise<SitesRecord> {
    const { run, changes } = this;
    const watched = this.#cures.flatMap(({ watched }) => Object.entries(watched))
      .filter(([path]) => !changes.some((change) => change.path === path));
    recordBaseline(run, "failed", Object.fromEntries(watched));
    const sites = sitesWith(this.#left, {
      cured: this.#cures.length,
      passes: this.#passes,
      earlier: this.earlier?.sites,
    });
    const last = this.#cures.at(-1)?.verdict;
    if (this.#passes && last?.status === "unproven") sites.doubt = last.message;
    await run.propose(changes);
    await recordSites(run, sites, "");
    return sites;
  }
}
