import type { Task } from "../../core/confined.ts";
import { clip } from "../../core/text.ts";
import { importsIn } from "../../edit/code/imports.ts";
import type { Syntax } from "../../syntax/parsers.ts";
import { decodeSource } from "../../text/encoding.ts";
import { encloses, slice, type Span } from "../../text/spans.ts";
import type { SitesHost, SitesInput, SitesOutcome } from "../sites/host.ts";
import { rewriteQuestion } from "../sites/question.ts";
import type { Reach } from "../sites/reach.ts";
import { STAYS } from "../sites/read_answer.ts";
import type { Hunt } from "../sites/hunt.ts";
import type { Site } from "../sites/site.ts";
import { workSites } from "../sites/work_sites.ts";
import type { Working } from "../sites/working.ts";
import type { SweepOrder } from "../../packet/packet.ts";

interface Match extends Span {
  replacement?: string;
}

type Matcher = (file: { path: string; text: string }) => Promise<Match[]>;

interface SweepSite extends Site {
  span: Span;
  replacement?: string;
}

function textMatcher({ find, replace }: SweepOrder): Matcher {
  const expression = new RegExp(find!, "gm");
  return ({ text }) =>
    Promise.resolve([...text.matchAll(expression)].map((match) => (
      { start: match.index, end: match.index + match[0].length, replacement: replace }
    )));
}

function hunt({ packet }: SitesInput, reach: Reach, syntax: Syntax): Hunt<SweepSite> {
  const order = packet.order as SweepOrder;
  const matcher = textMatcher(order);
  /** The files that matched at first, with their sites as last found. */
  let known: Map<string, { text?: string; sites: SweepSite[] }> | undefined;

  async function firstSearch(): Promise<NonNullable<typeof known>> {
    const found = new Map();
    for (const path of reach.paths) {
      const bytes = await reach.read(path);
      if (bytes && (await matcher({ path, text: decodeSource(bytes, path) })).length > 0) {
        found.set(path, { sites: [] });
      }
    }
    return found;
  }

  async function sitesIn(files: Working, path: string): Promise<SweepSite[]> {
    const file = (await files.open(path))!;
    const imports = order.replace === undefined ? importsIn((await syntax.outline(file))?.items ?? []) : [];
    return (await matcher(file)).map(({ replacement, ...span }) => ({
      path,
      line: file.indexAt(span.start) + 1,
      span,
      replacement,
      rule: "",
      message: clip(slice(file.text, span), 80),
      fixable: replacement !== undefined,
      follows: imports.some((item) => encloses(item, span)),
    })).filter(({ line, replacement }) => replacement === undefined || !file.lines[line - 1]!.addedBy);
  }

  return {
    replays: true,
    remains: "Your code still matched the search.",
    async find(files) {
      for (const [path, last] of known ??= await firstSearch()) {
        const { text } = (await files.open(path))!;
        if (text !== last.text) Object.assign(last, { text, sites: await sitesIn(files, path) });
      }
      return [...known.values()].flatMap(({ sites }) => sites);
    },
    rules: (_, sites) =>
      Promise.resolve(
        [
          ...Map.groupBy(sites.filter(({ fixable }) => fixable), ({ path, line }) => `${path}:${line}`)
            .values(),
        ].map((same) => ({
          path: same[0]!.path,
          sites: same,
          kin: "replace",
          edits: same.map(({ span, replacement }) => ({ ...span, text: replacement! })),
        })),
      ),
    question: order.replace !== undefined ? undefined : (scene) =>
      rewriteQuestion(scene, {
        task: packet.goal +
          (scene.failures > 1 ? ` If it must stay as it is, reply "${STAYS}:" and the reason.` : ""),
      }),
  };
}

const sweepSites: Task<SitesInput, SitesOutcome, SitesHost> = (input, host, signal) =>
  workSites(input, host, signal, (reach, syntax) => hunt(input, reach, syntax));

export default sweepSites;
