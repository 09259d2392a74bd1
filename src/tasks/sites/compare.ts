import type { Site } from "./site.ts";
import type { SiteStep, WovenLine } from "./weave.ts";

/** A site, with the line that it was found on. One in a file that may not change has none. */
export type Placed<S extends Site = Site> = S & { at?: WovenLine };

/** What a site says, without the numbers that change as lines move. */
export const kindOf = ({ path, rule, message }: Site): string =>
  `${path}\n${rule}\n${message.replace(/\d+/g, "0")}`;

/** The same for a site however its file is edited. */
export const keyOf = (site: Placed): string => `${kindOf(site)}\n${site.at?.origin ?? site.line}`;

/** Takes one site of the same kind out of `pool`, if it has one. */
function takeLike(pool: Site[] | undefined, site: Site, like: (site: Site) => string = kindOf): boolean {
  const index = pool?.findIndex((other) => like(other) === like(site)) ?? -1;
  if (index >= 0) pool!.splice(index, 1);
  return index >= 0;
}

export interface SiteComparison {
  /** The steps whose own site is still there. */
  useless: SiteStep[];
  /** Sites that were not there before, by the step on whose lines they stand. */
  caused: Map<SiteStep, Placed[]>;
  /** Those that were not there before, and stand on other lines. */
  strays: Placed[];
  /** How many sites each step cleared. */
  cleared: Map<SiteStep, number>;
}

/** What a batch of steps did, told from the sites before it and after it. */
export function compareSites(
  before: readonly Placed[],
  after: readonly Placed[],
  batch: readonly SiteStep[],
): SiteComparison {
  const isNew = new Set(batch);
  const owner = (step: SiteStep | undefined): SiteStep | undefined =>
    step && isNew.has(step) ? step : undefined;
  // What stood on a step's old lines may stand on its new ones, and anything else where it was.
  const pools = Map.groupBy(before, (site) => owner(site.at?.removedBy) ?? site.at ?? site.path);
  const targets = new Set<Site>(batch.flatMap(({ sites }) => sites));
  // A site that was not aimed at is matched first, so that of two alike on a line, the mended one counts as gone.
  for (const pool of pools.values()) pool.sort((a, b) => Number(targets.has(a)) - Number(targets.has(b)));
  const poolOf = (site: Placed): Placed[] | undefined =>
    pools.get(owner(site.at?.addedBy) ?? site.at ?? site.path);

  // A message may quote the code that was edited, so on a step's own lines the rule alone will do.
  const unmatched = after.filter((site) => !takeLike(poolOf(site), site))
    .filter((site) =>
      !(owner(site.at?.addedBy) && site.rule && takeLike(poolOf(site), site, ({ rule }) => rule))
    );
  // A tool may pin a finding to another line than before, as when it speaks of a whole function.
  const moved = Map.groupBy([...pools.values()].flat(), kindOf);
  const fresh = unmatched.filter((site) => !moved.get(kindOf(site))?.shift());
  const gone = new Set<Site>([...moved.values()].flat());

  const caused = Map.groupBy(fresh, (site) => owner(site.at?.addedBy));
  const strays = caused.get(undefined) ?? [];
  caused.delete(undefined);
  const aimedBy = new Map(batch.flatMap((step) => step.sites.map((site) => [site, step])));
  const clearers = [...gone].map((site: Placed) => aimedBy.get(site) ?? owner(site.at?.removedBy));
  const counts = Map.groupBy(clearers, (step) => step);
  return {
    useless: batch.filter(({ sites }) => sites.length > 0 && !sites.some((site) => gone.has(site))),
    caused: caused as Map<SiteStep, Placed[]>,
    strays,
    cleared: new Map(batch.map((step) => [step, counts.get(step)?.length ?? 0])),
  };
}
