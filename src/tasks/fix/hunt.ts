import { posix } from "node:path";
import type { Remote } from "../../core/confined.ts";
import type { ImportFinder } from "../../edit/code/find_import.ts";
import { hasTests } from "../../packet/packet.ts";
import type { Syntax } from "../../syntax/parsers.ts";
import type { ToolFinding } from "../../verify/findings/finding.ts";
import type { Inspection, Inspector } from "../../verify/findings/inspector.ts";
import { LINTERS } from "../../verify/findings/read.ts";
import { belongsToTests } from "../../verify/tests/test_paths.ts";
import { kindOf } from "../sites/compare.ts";
import type { SitesInput } from "../sites/host.ts";
import type { Hunt, SiteQuestion, SiteScene } from "../sites/hunt.ts";
import type { Reach } from "../sites/reach.ts";
import type { SiteEdit } from "../sites/site.ts";
import type { SiteStep } from "../sites/weave.ts";
import type { Working } from "../sites/working.ts";
import { fixerEdits } from "./hunks.ts";
import { findingQuestion } from "./question.ts";
import { type FindingSite, spanOfFinding } from "./site.ts";

/** What the hunt, which runs confined, is lent. */
export interface FixHost extends Pick<Inspector, "inspect" | "fix"> {
  shape(): Pick<Inspector, "hasStages" | "onlyTests">;
}

/** The path of the one site that stands for a failure with no findings. Without it, a crash would mend them all. */
export const UNLOCATED = "";

/** Finds the sites of `lex fix` by running its command. */
export class FindingHunt implements Hunt<FindingSite> {
  readonly replays = true;
  readonly remains = "The tool still reported the problem.";
  fixer: string | undefined;
  /** By tool and level, in the order in which the command got to them. */
  readonly #stages = new Map<string, number>();
  /** The sites and stages that each way without a model has had its chance at. */
  readonly #tried = { import: new Set<string>(), safe: new Set<string>(), unsafe: new Set<string>() };
  readonly #levels: ("safe" | "unsafe")[];
  #ranTestsAtFirst: boolean | undefined;
  #warnedAtFirst: Map<string, ToolFinding[]> | undefined;

  constructor(
    private readonly input: SitesInput,
    private readonly host: Remote<FixHost>,
    private readonly reach: Reach,
    private readonly syntax: Syntax,
    private readonly imports: ImportFinder,
  ) {
    this.#levels = hasTests(input.packet.checks) ? ["safe", "unsafe"] : ["safe"];
  }

  async find(files: Working, without: readonly SiteStep[]): Promise<FindingSite[]> {
    const inspection = await this.host.inspect(await files.changes(without));
    const { hasStages, onlyTests } = await this.host.shape();
    this.#ranTestsAtFirst ??= inspection.ranTests;
    if (inspection.failure) return [this.#unlocated(inspection, hasStages)];
    const closures = new Map<string, string | undefined>();
    const sites: FindingSite[] = [];
    const findings = [
      ...inspection.findings,
      ...without.length > 0 ? [] : this.#newWarnings(files, inspection),
    ];
    this.#noteStages(findings);
    for (const finding of findings) {
      const { path, line, rule, message, blocks, isLayout } = finding;
      if (!closures.has(path)) closures.set(path, await this.#whyClosed(files, path, onlyTests));
      const stage = this.#stages.get(stageName(finding))!;
      const site = {
        path,
        line,
        rule,
        message,
        blocks,
        follows: isLayout,
        finding,
        stage,
        closed: closures.get(path),
      };
      sites.push(site.closed || without.length > 0 ? site : await this.#placed(files, site));
    }
    return this.input.dryRun ? await this.#foreseen(files, sites) : sites;
  }

  /** A missing import first, then the tool's safe fixes, then its unsafe ones. */
  async rules(files: Working, sites: readonly FindingSite[]): Promise<SiteEdit[]> {
    const untried = (
      way: "import" | "safe" | "unsafe",
      names: (site: FindingSite) => string[],
    ): FindingSite[] => {
      const fresh = sites.filter((site) => names(site).some((name) => !this.#tried[way].has(name)));
      for (const name of fresh.flatMap(names)) this.#tried[way].add(name);
      return fresh;
    };
    const lacking = untried("import", (site) => site.wanted ? [identityOf(files, site)] : []);
    if (lacking.length > 0) {
      return [...Map.groupBy(lacking, ({ path, wanted }) => `${path}\n${wanted}`).values()]
        .map((same) => ({ path: same[0]!.path, edits: [], sites: same, imports: [same[0]!.wanted!] }));
    }
    for (const level of this.#levels) {
      // Some forms of output never say what is fixable, so the fixer runs once for each stage in any case.
      const due = untried(
        level,
        (site) => [`${site.stage}`, ...site.finding.fixable ? [identityOf(files, site)] : []],
      );
      const edits = due.length > 0 ? await this.#fixerEdits(files, sites, level === "unsafe") : [];
      if (edits.length > 0) return edits;
    }
    return [];
  }

  question(scene: SiteScene & { site: FindingSite }): Promise<SiteQuestion> {
    return findingQuestion(scene, this.input.packet.goal, this.reach.files);
  }

  async #placed(files: Working, site: FindingSite): Promise<FindingSite> {
    const { finding, path } = site;
    const { missingName, suggestedImport } = finding;
    const file = files.opened(path)!;
    const wanted = suggestedImport ?? (missingName && await this.imports.importFor(missingName, file));
    const identity = identityOf(files, site);
    const fixable = (!!wanted && !this.#tried.import.has(identity)) ||
      (!!finding.fixable && this.#levels.some((level) => !this.#tried[level].has(identity)));
    return { ...site, span: spanOfFinding(finding, file), wanted, fixable };
  }

  async #whyClosed(files: Working, path: string, onlyTests: boolean): Promise<string | undefined> {
    const { within = [] } = this.input.packet;
    if (!await files.open(path)) {
      if (!await this.reach.files.lookUp(path)) return "outside the repository";
      return within.length > 0 && !this.reach.paths.has(path)
        ? "outside --in"
        : "generated, vendored or ignored";
    }
    if (LINTERS.some(({ settings }) => settings?.test(posix.basename(path)))) return "a tool's configuration";
    return onlyTests && within.length === 0 && belongsToTests(path)
      ? "a test, which --in must name"
      : undefined;
  }

  /** The warnings that were there are no work, but one that the model's code brings counts against it. */
  #newWarnings(files: Working, { warnings }: Inspection): ToolFinding[] {
    const now = Map.groupBy(warnings, kindOf);
    const atFirst = this.#warnedAtFirst ??= now;
    const isByModel = ({ path, line }: ToolFinding): boolean =>
      ["model", "replay"].includes(files.opened(path)?.lines[line - 1]?.addedBy?.way ?? "");
    return [...now].flatMap(([kind, same]) => same.length > (atFirst.get(kind)?.length ?? 0) ? same : [])
      .filter(isByModel).map((warning) => ({ ...warning, isWarning: false }));
  }

  #noteStages(findings: readonly ToolFinding[]): void {
    const names = [...new Set(findings.map(stageName))];
    const stage = names.map((name) => this.#stages.get(name)).find((known) => known !== undefined) ??
      this.#stages.size;
    for (const name of names) if (!this.#stages.has(name)) this.#stages.set(name, stage);
  }

  /** It is an edit's fault, unless the command may only now have got so far. */
  #unlocated({ failure, failsTests }: Inspection, hasStages: boolean): FindingSite {
    const isFurther = !this.#ranTestsAtFirst && (failsTests || hasStages);
    const place = { path: UNLOCATED, line: 1, rule: "", message: failure! };
    return {
      ...place,
      finding: { ...place, tool: "" },
      stage: isFurther ? Infinity : 0,
      closed: "not located",
    };
  }

  async #fixerEdits(files: Working, sites: readonly FindingSite[], unsafe: boolean): Promise<SiteEdit[]> {
    const byPath = Map.groupBy(sites, ({ path }) => path);
    const tools = [...new Set(sites.map(({ finding }) => finding.tool))];
    const fixed = await this.host.fix(await files.changes(), { tools, paths: [...byPath.keys()], unsafe });
    const left = Map.groupBy(fixed?.left ?? [], kindOf);
    const edits: SiteEdit[][] = [];
    for (const [path, text] of fixed?.texts ?? []) {
      const file = files.opened(path)!;
      const kinds = [...Map.groupBy(byPath.get(path)!, kindOf)];
      const mended = kinds.flatMap(([kind, same]) => same.length > (left.get(kind)?.length ?? 0) ? same : []);
      if (text !== file.text && mended.length > 0) {
        edits.push(fixerEdits(file, text, mended, await this.syntax.parserFor(file)));
        this.fixer ??= fixed!.fixer;
      }
    }
    return edits.flat();
  }

  /** Few tools say of each finding whether they can mend it, so a dry run tries. */
  async #foreseen(files: Working, sites: readonly FindingSite[]): Promise<FindingSite[]> {
    const open = sites.filter(({ closed }) => !closed);
    const mended = new Set<unknown>();
    for (const level of open.length > 0 ? this.#levels : []) {
      for (const edit of await this.#fixerEdits(files, open, level === "unsafe")) {
        edit.sites.forEach(mended.add, mended);
      }
    }
    return sites.map((site) => ({ ...site, fixable: !!site.wanted || mended.has(site) }));
  }
}

const stageName = ({ tool, isWarning }: ToolFinding): string => `${tool} ${!!isWarning}`;

/** The same for as long as the site's line is not edited. */
function identityOf(files: Working, site: FindingSite): string {
  const { origin, text } = files.opened(site.path)!.lines[site.line - 1] ?? {};
  return `${kindOf(site)}\n${origin}\n${text}`;
}
