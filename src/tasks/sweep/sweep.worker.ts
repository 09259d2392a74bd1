import type { Task } from "../../core/confined.ts";
import type { SweepOrder } from "../../packet/packet.ts";
import type { SitesHost, SitesInput, SitesOutcome } from "../sites/host.ts";
import { workSites } from "../sites/work_sites.ts";
import { everySymbol } from "./every_symbol.ts";
import { patternMatcher } from "./find_pattern.ts";
import { textMatcher } from "./find_text.ts";
import { goalHunt } from "./goal_hunt.ts";
import { replaceHunt } from "./replace_hunt.ts";
import { Search } from "./search.ts";
import { symbolHunt, symbolMatcher } from "./symbols.ts";
import { undocumented } from "./undocumented.ts";
import { untyped } from "./untyped.ts";

const SYMBOL_KINDS = { undocumented, untyped, all: everySymbol };

const sweepSites: Task<SitesInput, SitesOutcome, SitesHost> = async (input, host, signal) => {
  const { goal, order } = input.packet;
  const { find, pattern, eachSymbol, replace } = order as SweepOrder;
  let search!: Search;
  const outcome = await workSites(input, host, signal, async (reach, syntax) => {
    if (eachSymbol) {
      const kind = SYMBOL_KINDS[eachSymbol](goal);
      return symbolHunt(kind, search = await Search.over(reach, symbolMatcher(kind, syntax), signal));
    }
    const matcher = find ? textMatcher(find, replace) : await patternMatcher(pattern!, replace, syntax, host);
    search = await Search.over(reach, matcher, signal);
    return replace === undefined ? goalHunt(goal, search, syntax) : replaceHunt(search);
  });
  return { ...outcome, filesRead: search.filesRead, notes: [...search.notes.values()].filter(Boolean) };
};

export default sweepSites;
