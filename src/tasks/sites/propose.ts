import type { Remote } from "../../core/confined.ts";
import { plural } from "../../core/text.ts";
import type { Syntax } from "../../syntax/parsers.ts";
import { indentOf, slice } from "../../text/spans.ts";
import { SiteAsker } from "./asker.ts";
import type { EditBatch } from "./batch.ts";
import type { Rejection } from "./check.ts";
import { kindOf, type Placed } from "./compare.ts";
import { flaggedSpan } from "./excerpt.ts";
import type { SitesHost, SitesInput } from "./host.ts";
import { isAkin, type Lesson, lessonOf, replaysIn } from "./replays.ts";
import type { Example, Hunt } from "./hunt.ts";
import type { Site, SiteEdit, Way } from "./site.ts";
import { Tries } from "./tries.ts";
import { joinLines, type SiteStep, type WovenLine } from "./weave.ts";
import type { Working } from "./working.ts";

/** The model goes on for this many times as long as a check takes, so that a slow checker runs once for many edits. */
const ASKING_PER_CHECK = 4;

const dedented = (lines: readonly WovenLine[]): string =>
  joinLines(lines).replace(new RegExp(`^${indentOf(lines[0]?.text ?? "")}`, "gm"), "");

/** Makes the next edits, the cheapest way first: a rule, then a replay of an edit that passed, then the model. */
export class Proposer<S extends Site> {
  readonly #tries: Tries;
  readonly #asker: SiteAsker;
  /** Of each of the model's edits: the name under which its reply is kept, and what it teaches. */
  readonly #asked = new Map<SiteStep, { name: string; lesson: Lesson }>();
  /** Those of the model's edits that have passed so far. */
  readonly #passed = new Set<SiteStep>();
  /** By path: the lessons that were seen to fit nowhere in this text. */
  readonly #idle = new Map<string, { text: string; lessons: Set<Lesson> }>();
  /** A rule's edits that failed, which it would otherwise make again. */
  readonly #refused = new Set<string>();
  /** The kinds of site that were given a round to go with their root cause. */
  readonly #waited = new Set<string>();
  /** The sites of the answers that failed the tests, by their names. */
  readonly #broke = new Map<string, Site>();
  readonly #pace = { questions: 0, seconds: 0 };

  constructor(
    private readonly hunt: Hunt<S>,
    private readonly files: Working,
    private readonly syntax: Syntax,
    private readonly input: SitesInput,
    host: Remote<SitesHost>,
    signal: AbortSignal,
  ) {
    this.#tries = new Tries(input.attempts, hunt.isSearch);
    this.#asker = new SiteAsker(host, input, signal);
  }

  /** Says whether anything was tried, even if no edit came of it. */
  async fill(batch: EditBatch, sites: readonly Placed<S>[], checkSeconds: number): Promise<boolean> {
    const open = sites.filter((site) => this.#tries.isOpen(site));
    await this.#addRules(batch, open);
    if (batch.steps.size > 0) return true;
    for (const [path, own] of Map.groupBy(open, ({ path }) => path)) {
      const { text } = this.files.opened(path)!;
      if (this.#idle.get(path)?.text !== text) this.#idle.set(path, { text, lessons: new Set() });
      const idle = this.#idle.get(path)!.lessons;
      const lessons = [...this.#passed].map((step) => this.#asked.get(step)!.lesson).filter((lesson) =>
        !idle.has(lesson)
      );
      const edits = await this.#replays(own, lessons);
      for (const edit of edits) this.#add(batch, edit, "replay");
      if (edits.length === 0) { for (const lesson of lessons) idle.add(lesson); }
    }
    return batch.steps.size > 0 || await this.#askModel(batch, sites, checkSeconds);
  }

  learn(kept: readonly SiteStep[]): void {
    for (const step of kept.filter((step) => this.#asked.has(step))) {
      this.#passed.add(step);
      this.#tries.passedAt(step.sites[0]!);
    }
  }

  async blame(step: SiteStep, { why, feedback, byTests }: Rejection): Promise<void> {
    const { path, removed, added, way, kin, sites } = step;
    if (way === "rule") this.#refused.add(signature(path, removed, added.map(({ text }) => text)));
    this.#passed.delete(step);
    for (const site of sites) {
      const history = this.#tries.of(site);
      history.why = why;
      if (kin) history.misfits.add(kin);
      if (way === "model") Object.assign(history, { feedback, failures: history.failures + 1 });
    }
    const name = this.#asked.get(step)?.name;
    if (name === undefined) return;
    if (byTests) this.#broke.set(name, sites[0]!);
    this.#tries.failedAt(sites[0]!);
    await this.#asker.forget(name, byTests);
  }

  /** Lets the last edit that failed the tests at each site be made once more. Says whether there are any. */
  pardon(): boolean {
    for (const [name, site] of this.#broke) {
      this.#asker.recall(name);
      this.#tries.pardon(site);
    }
    return this.#broke.size > 0;
  }

  /** How long the model has been asked. */
  get seconds(): number {
    return this.#pace.seconds;
  }

  whyLeft(site: Placed): string | undefined {
    const { why, failures } = this.#tries.of(site);
    return why ?? (failures > 0 ? `${plural(failures, "attempt")} failed` : this.#tries.givenUp(site));
  }

  /** The time left if each open site takes one more question. Replays and root causes make it less. */
  forecast(sites: readonly Placed[]): { secondsLeft?: number } {
    const { questions, seconds } = this.#pace;
    return questions > 0
      ? { secondsLeft: sites.filter((site) => this.#tries.mayAsk(site)).length * seconds / questions }
      : {};
  }

  /** When all that one rule gives has failed before, the hunt may have another. */
  async #addRules(batch: EditBatch, sites: readonly Placed<S>[]): Promise<void> {
    const offered = new Set<string>();
    for (let known = -1; batch.steps.size === 0 && offered.size > known;) {
      known = offered.size;
      for (const edit of await this.hunt.rules?.(this.files, sites) ?? []) {
        const file = this.files.opened(edit.path)!;
        const changed = file.lineEdits(edit.edits);
        const removed = changed.flatMap(({ from, to }) => file.lines.slice(from, to));
        const key = signature(edit.path, removed, changed.flatMap(({ lines }) => lines));
        offered.add(key);
        if (!this.#refused.has(key)) this.#add(batch, edit, "rule");
      }
    }
  }

  #add(batch: EditBatch, edit: SiteEdit, way: Way): SiteStep | undefined {
    const step = batch.add(edit, way);
    for (const site of step?.sites ?? []) this.#tries.of(site).edits++;
    return step;
  }

  /** `sites` are all in one file. */
  #replays(sites: readonly Placed[], lessons: readonly Lesson[]): Promise<SiteEdit[]> {
    const useful = this.hunt.replays ? lessons.filter(({ rewrites }) => rewrites.length > 0) : [];
    const lessonsFor = (site: Site): Lesson[] =>
      useful.filter((lesson) => !this.#tries.of(site).misfits.has(lesson.kin) && isAkin(lesson.site, site));
    return replaysIn(this.syntax, this.files.opened(sites[0]!.path)!, sites, lessonsFor);
  }

  /**
   * Those that have failed least first, then those that hide others. One answer may serve a whole rule, so the commonest
   * rule comes next, then its commonest message, by its shortest site. A site that may go by itself comes last.
   */
  #queue(sites: readonly Placed<S>[]): { site: Placed<S>; name: string }[] {
    const busy = new Set(sites.filter((site) => !site.follows).map(({ path }) => path));
    const open = sites.filter((site) => this.#tries.mayAsk(site) && !(site.follows && busy.has(site.path)));
    const byRule = Map.groupBy(open, ({ rule }) => rule);
    const byMessage = Map.groupBy(open, ({ message }) => message);
    const queue = open.map((site) => {
      const file = this.files.opened(site.path)!;
      const name = this.#asker.nameOf(site, file);
      return {
        site,
        name,
        rank: this.#tries.setbacks(site) + this.#asker.priority(name),
        worth: byRule.get(site.rule)!.length / 2 ** this.#tries.failuresInARow(site),
        alike: byMessage.get(site.message)!.length,
        size: slice(file.text, file.wholeLines(flaggedSpan(site, file))).trim().length,
      };
    });
    return queue.sort((a, b) =>
      a.rank - b.rank || Number(!!b.site.blocks) - Number(!!a.site.blocks) || b.worth - a.worth ||
      b.alike - a.alike || a.size - b.size
    );
  }

  async #askModel(batch: EditBatch, sites: readonly Placed<S>[], checkSeconds: number): Promise<boolean> {
    if (!this.hunt.question) return false;
    const { isSearch } = this.hunt;
    const queue = this.#queue(sites).values();
    const byPath = Map.groupBy(sites, ({ path }) => path);
    const until = Math.min(this.input.deadline, Date.now() + checkSeconds * 1000 * ASKING_PER_CHECK);
    const pending: Lesson[] = [];
    const causes = new Set<string>();
    let tried = false;
    const work = async (slot: number): Promise<void> => {
      for (let next = queue.next(); !next.done; next = queue.next()) {
        const { site, name } = next.value;
        // An edit that is still to be checked may clear this site too, or show how to.
        const waits = causes.has(kindOf(site)) ||
          (isSearch && pending.length > 0 && this.#tries.setbacks(site) > 0) ||
          batch.touches(site.path, flaggedSpan(site, this.files.opened(site.path)!));
        if (waits || !this.#tries.mayAsk(site) || (await this.#replays([site], pending)).length > 0) continue;
        tried = true;
        const step = await this.#askAbout(batch, site, name, byPath.get(site.path)!, slot);
        if (step) pending.push(this.#asked.get(step)!.lesson);
        if (step && !isSearch && !this.#waited.has(kindOf(site))) causes.add(kindOf(site));
        // A failure changes the order of a search's matches.
        if (Date.now() >= until || (isSearch && !step)) return;
      }
    };
    const endings = await Promise.allSettled(
      Array.from({ length: this.input.jobs }, (_, slot) => work(slot)),
    );
    for (const kind of causes) this.#waited.add(kind);
    for (const ending of endings) if (ending.status === "rejected") throw ending.reason;
    return tried;
  }

  async #askAbout(
    batch: EditBatch,
    site: Placed<S>,
    name: string,
    neighbours: readonly Placed[],
    slot: number,
  ): Promise<SiteStep | undefined> {
    const { syntax } = this;
    const file = this.files.opened(site.path)!;
    const history = this.#tries.of(site);
    const { failures, feedback } = history;
    const examples = [...this.#passed].filter(({ sites }) => isAkin(sites[0]!, site))
      .map(({ removed, added }): Example => ({ before: dedented(removed), after: dedented(added) }))
      .filter(({ before, after }) => before && after);
    const question = await this.hunt.question!({
      context: this.input.context,
      site,
      file,
      neighbours,
      syntax,
      isSearch: this.hunt.isSearch,
      failures,
      feedback,
      examples,
    });
    if (batch.touches(site.path, question.span)) return undefined;
    const startedAt = performance.now();
    const answer = await this.#asker.ask(question, name, file, failures > 0, slot);
    if (!answer) return undefined;
    this.#pace.questions++;
    this.#pace.seconds += (performance.now() - startedAt) / 1000 / this.input.jobs;
    if ("stays" in answer) return void Object.assign(history, { stays: true, why: answer.stays });
    if ("problem" in answer) {
      const why = answer.why ?? history.why;
      Object.assign(history, { feedback: answer.problem, why, failures: failures + 1 });
      this.#tries.failedAt(site);
      return void await this.#asker.forget(name);
    }
    const edit = { ...answer, path: site.path, sites: [site], kin: `${name}-${history.edits}` };
    const touched = new Set(file.lineEdits(edit.edits).flatMap(({ from, to }) => file.lines.slice(from, to)));
    const lesson = await lessonOf(syntax, file, edit, [
      site,
      ...neighbours.filter((other) => other !== site && touched.has(other.at!)),
    ]);
    const step = this.#add(batch, edit, "model");
    if (step) this.#asked.set(step, { name, lesson });
    else history.edits++;
    return step;
  }
}

const signature = (path: string, removed: readonly WovenLine[], added: readonly string[]): string =>
  JSON.stringify([path, removed[0]?.origin, joinLines(removed), added]);
