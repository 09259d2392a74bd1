/** What went wrong with a set of edits. */
export interface Failing {
  /** Tells one failure from another, as the names of failing tests do. */
  names: string[];
}

/** Runs the check with these suspects left out. Undefined when it passes. */
export type FaultWithout<T, F> = (without: readonly T[]) => Promise<F | undefined>;

/** However many edits are at fault, the search ends after this many checks, unless they are quick. */
const MAX_PROBES = 48;
const PATIENCE_MS = 120_000;
const MAX_QUICK_PROBES = 400;
const MAX_LEFT_OUT_IN_TURN = 12;

/**
 * Narrows a failure down to the suspects that cause it, each with its own fault. The rest were seen to pass together.
 * `kins` are tried whole first. In one that fails, the first is the edit that the others copy.
 */
export async function culprits<T, F extends Failing>(
  kins: readonly (readonly T[])[],
  whole: F,
  probe: FaultWithout<T, F>,
): Promise<Map<T, F>> {
  const out = new Set(kins.flat());
  const faults = new Map<T, F>();
  const deadline = performance.now() + PATIENCE_MS;
  let probes = 0;

  /** Keeps `group` if it passes beside all that is kept so far. Once the search is spent, nothing more passes. */
  async function admit(group: readonly T[]): Promise<F | undefined> {
    const isSpent = ++probes > (performance.now() < deadline ? MAX_QUICK_PROBES : MAX_PROBES);
    const without = [...out.difference(new Set(group))];
    const fault = isSpent || without.length === 0 ? whole : await probe(without);
    for (const each of group) fault ? faults.set(each, fault) : out.delete(each);
    return fault;
  }

  /** `groups` are known to fail together. */
  async function halve(groups: readonly (readonly T[])[], fault: F): Promise<void> {
    if (groups.length > 1) {
      const [first, second] = [groups.slice(0, groups.length >> 1), groups.slice(groups.length >> 1)];
      const early = await admit(first.flat());
      if (early) await halve(first, early);
      const late = early ? await admit(second.flat()) : fault;
      if (late) await halve(second, late);
      return;
    }
    const [origin, ...copies] = groups[0]!;
    for (const each of groups[0]!) faults.set(each, fault);
    if (copies.length === 0) return;
    const own = await admit([origin!]);
    // Two that fail alone say that the edit itself is wrong, and not one of its places.
    if (own && (copies.length === 1 || await admit(copies.slice(-1)))) return;
    const rest = copies.filter((each) => out.has(each));
    const left = own ? rest.length > 0 && await admit(rest) : fault;
    if (left) await halve(rest.map((each) => [each]), left);
  }

  await halve(kins, whole);
  // Edits that only work together, such as a signature and its callers, each fail alone in a way that the sum did not.
  const known = new Set(whole.names);
  const apart = [...out].filter((each) => !faults.get(each)!.names.some((name) => known.has(name)));
  const own = new Map(faults);
  if (apart.length > 1) await admit(apart);
  const left = kins.map((kin) => kin.filter((each) => out.has(each))).filter(({ length }) => length > 0);
  if (left.length > 2 && left.length <= MAX_LEFT_OUT_IN_TURN) {
    for (const group of left) if (!await admit(left.filter((other) => other !== group).flat())) break;
  }
  return new Map([...out].map((each) => [each, own.get(each)!]));
}
