import type { Remote } from "../../core/confined.ts";
import { explain, LexError } from "../../core/errors.ts";
import { clip } from "../../core/text.ts";
import { readBlocks } from "../../edit/reply/blocks.ts";
import { withoutReasoning } from "../../edit/reply/reasoning.ts";
import { codeOf } from "../../syntax/outline.ts";
import { diffLines } from "../../text/line_diff.ts";
import { withoutSpace } from "../../text/spans.ts";
import type { Mutant } from "../../verify/mutants/mutate.ts";
import { linesOfItem } from "../../verify/since_head.ts";
import { mentions } from "../../verify/tests/test_paths.ts";
import { Borrower } from "../borrower.ts";
import { folded, gathered } from "./fold.ts";
import type { CoverHost, CoverInput, CoverOutcome } from "./host.ts";
import { failingIn, Lab } from "./lab.ts";
import { mended, missesOf, type Readings } from "./mend.ts";
import { aimedQuestion, caseQuestion, openingQuestion } from "./question.ts";
import { readTests } from "./read_tests.ts";
import { Keeper } from "./keeper.ts";
import type { TestDraft, TestFile } from "./test_file.ts";
import { isFailedAssertion, metUnknownName, missesOfCode } from "./unknown_names.ts";
import { varied } from "./vary.ts";

const MAX_ROUNDS = 6;
const SURVIVORS_SHOWN = 3;
/** A reply that is cut short is read as far as it goes. */
const MAX_REPLY_TOKENS = 500;
/** They all share each run of the tests. */
const MAX_VARIANTS = 48;
const MAX_NAME_WORDS = 10;
const MAX_SUSPECT_CHARS = 300;

/** What follows a closed block of tests is talk. */
const isComplete = (content: string): boolean =>
  readBlocks(withoutReasoning(content).split("\n")).some(({ closed, code }) =>
    closed && /assert|expect\(|testing\.T/.test(code)
  );

/** Asks for tests of one function, round after round, until a round gains nothing. */
export class CoverRounds {
  readonly #model: Borrower;
  readonly #lab: Lab;
  readonly #keeper: Keeper;
  readonly #suspects: CoverOutcome["suspects"] = [];
  readonly #warnings: string[] = [];
  readonly #disputed = new Set<string>();
  readonly #cases = new Set<TestDraft>();
  readonly #tried = new Set<string>();
  /** The drafts whose inputs are worth varying: the model's that pass, and variants that were kept. */
  readonly #seeds: TestDraft[] = [];
  readonly #shown = new Map<Mutant, number>();
  #drafted = 0;

  constructor(
    private readonly file: TestFile,
    private readonly input: CoverInput,
    private readonly host: Remote<CoverHost>,
    signal: AbortSignal,
  ) {
    this.#model = new Borrower(host, input.deadline, signal);
    this.#lab = new Lab(file, input, host);
    this.#keeper = new Keeper(this.#lab, input);
  }

  async run(): Promise<CoverOutcome> {
    try {
      const extras: TestDraft[] = [];
      for (const text of this.input.subject.cases) extras.push(...await this.#coverCase(text));
      await this.#judge(extras);
      await this.#coverMutants();
    } catch (error) {
      const mayGoOn = error instanceof LexError && error.status === "server_error" &&
        this.#keeper.kept.length > 0;
      if (!mayGoOn) throw error;
      this.#warnings.push(`Stopped early: ${explain(error)}`);
    }
    return await this.#outcome();
  }

  async #coverMutants(): Promise<void> {
    const { file, input, host } = this;
    const keeper = this.#keeper;
    let barren = 0;
    for (let round = 1; round <= MAX_ROUNDS && Date.now() < input.deadline; round++) {
      if (keeper.alive.length === 0 && !keeper.wantsRegression) return;
      const isFresh = keeper.killed === 0 && !input.isPartlyCovered && !keeper.wantsRegression;
      const question = isFresh
        ? openingQuestion(file, input.briefing)
        : aimedQuestion(file, input.briefing, this.#aims());
      await host.emit({
        type: "covering",
        subject: input.subject.symbol,
        kept: keeper.kept.length,
        alive: keeper.alive.length,
      });
      const kept = [...await this.#judge(await this.#ask(question, round > 1)), ...await this.#vary()];
      if (kept.length === 0 && (keeper.kept.length > this.#cases.size || ++barren >= input.attempts)) {
        return;
      }
    }
  }

  /** Survivors on different lines, those shown least often first. What HEAD had is a fault to aim at too. */
  #aims(): Pick<Mutant, "was" | "now">[] {
    const { input: { source, head }, file: { kit: { outline, item } } } = this;
    const times = (mutant: Mutant): number => this.#shown.get(mutant) ?? 0;
    const lines = Map.groupBy(
      this.#keeper.alive.toSorted((a, b) => times(a) - times(b)),
      ({ line }) => line,
    );
    const survivors = lines.values().map(([first]) => first!).take(SURVIVORS_SHOWN).toArray();
    for (const mutant of survivors) this.#shown.set(mutant, times(mutant) + 1);
    if (!this.#keeper.wantsRegression) return survivors;
    const [old, now, [first, last]] = [head!.split("\n"), source.split("\n"), linesOfItem(outline, item)];
    const joined = (all: string[], from: number, to: number): string =>
      all.slice(from, to).map((line) => line.trim()).join(" ");
    const changes = diffLines(old, now).filter(({ newFrom, newTo }) =>
      newTo >= first && newFrom < last && newTo > newFrom
    )
      .map(({ from, to, newFrom, newTo }) => ({
        was: joined(now, newFrom, newTo),
        now: joined(old, from, to),
      }));
    const aims = [...changes, ...survivors].slice(0, SURVIVORS_SHOWN);
    return aims.length > 0
      ? aims
      : [{ was: codeOf(outline, item).split("\n", 1)[0]!, now: "what it was before its last change" }];
  }

  async #ask(content: string, isRetry: boolean): Promise<TestDraft[]> {
    const { file } = this;
    const request = {
      messages: [{ role: "user" as const, content }],
      maxOutputTokens: MAX_REPLY_TOKENS,
      isComplete,
    };
    const reply = await this.#model.ask(request, isRetry);
    const drafts = typeof reply === "object" ? readTests(file, reply.content, this.#drafted + 1) : [];
    this.#drafted += drafts.length;
    return drafts.filter(({ code, helpers }) => !file.kit.tests.unsteady.test([code, ...helpers].join("\n")));
  }

  /** Mends new drafts, and keeps those that earn it. */
  async #judge(all: readonly TestDraft[]): Promise<TestDraft[]> {
    const { file } = this;
    const isNew = ({ code }: TestDraft): boolean =>
      !this.#tried.has(withoutSpace(code)) && !!this.#tried.add(withoutSpace(code));
    const { drafts, readings, ran } = await this.#lab.probe(all.filter(isNew));
    const missed = new Map(drafts.map((draft) => [draft, missesOf(file, draft, readings)]));
    // A probe reports only the type of an error.
    await this.#lab.passing(drafts.filter((draft) => missed.get(draft)!.some(metUnknownName)));
    for (const [draft, all] of missed) {
      const error = this.#lab.errors.get(draft.id) ?? "";
      const misses = missesOfCode(all, draft, error).filter(({ call }) => !this.#disputed.has(call));
      for (const { test, got } of misses) this.#suspect(`${draft.name}: ${test}`, got);
      if (misses.length === 0 && !ran.includes(draft) && isFailedAssertion(error)) {
        this.#suspect(draft.name, error);
      }
    }
    const fit = await this.#mend(ran, readings);
    this.#seeds.push(...fit);
    return await this.#keeper.offer(fit);
  }

  /** Tries inputs near the model's. Nobody expected anything of them, so none is a suspect. */
  async #vary(): Promise<TestDraft[]> {
    const { alive } = this.#keeper;
    if (alive.length === 0 || Date.now() > this.input.deadline) return [];
    const isNew = (code: string): boolean => !this.#tried.has(withoutSpace(code));
    const drafts = varied(this.file.kit, this.#seeds, alive, { limit: MAX_VARIANTS, isNew })
      .map((draft) => ({ ...draft, id: ++this.#drafted }));
    for (const { code } of drafts) this.#tried.add(withoutSpace(code));
    const { readings, ran } = await this.#lab.probe(drafts);
    const kept = await this.#keeper.offer(await this.#mend(ran, readings));
    this.#seeds.push(...kept);
    return kept;
  }

  /** The drafts that pass once they expect the real values. */
  #mend(drafts: readonly TestDraft[], readings: Readings): Promise<TestDraft[]> {
    const scene = { file: this.file, root: this.input.root, disputed: this.#disputed };
    return this.#lab.passing(drafts.flatMap((draft) => mended(scene, draft, readings) ?? []));
  }

  #suspect(test: string, got: string, text?: string): void {
    this.#suspects.push({
      test: clip(test, MAX_SUSPECT_CHARS),
      got: clip(got, MAX_SUSPECT_CHARS),
      case: text,
    });
  }

  /** Tests a case as it stands. Gives the other tests that came with it. */
  async #coverCase(text: string): Promise<TestDraft[]> {
    const { file, input } = this;
    const lab = this.#lab;
    const values = text.match(/\d+(?:\.\d+)?|(?<=(["'`]))[^"'`]+(?=\1)/g) ?? [];
    const fit = ({ code }: TestDraft): number => values.filter((value) => mentions(code, value)).length;
    for (let attempt = 0; attempt < input.attempts && Date.now() < input.deadline; attempt++) {
      const drafts = await this.#ask(caseQuestion(file, input.briefing, text), attempt > 0);
      const [best, ...others] = drafts.toSorted((a, b) => fit(b) - fit(a));
      if (!best) continue;
      const name = file.kit.tests.name([file.kit.item.name, ...text.split(/\s+/).slice(0, MAX_NAME_WORDS)]);
      const probed = await lab.probe([best.isBare ? { ...best, name } : best]);
      const draft = probed.drafts[0]!;
      const [passed] = await lab.passing([draft]);
      if (!passed) {
        const error = lab.errors.get(draft.id) ?? "";
        const misses = missesOfCode(missesOf(file, draft, probed.readings), draft, error);
        if (misses.length === 0 && !isFailedAssertion(error)) continue;
        for (const { call } of misses) this.#disputed.add(call);
        this.#suspect(
          `${draft.name}${misses[0] ? `: ${misses[0].test}` : ""}`,
          misses[0]?.got ?? error,
          text,
        );
        return others;
      }
      // A repeated run has only the new tests. In Go, an older test would panic first and end the process.
      const onBroken = await lab.run([draft], { source: input.broken, repeated: true });
      const canFail = failingIn([draft], onBroken).length > 0;
      if (!canFail || (await this.#keeper.offer([draft], [draft])).length === 0) continue;
      this.#cases.add(draft);
      return others;
    }
    this.#warnings.push(`The model wrote no test for the case "${text}".`);
    return [];
  }

  /** The drafts, each with a name that no other test has. */
  #renamed(drafts: readonly TestDraft[]): TestDraft[] {
    const { desk, into, source } = this.input;
    const taken = [into, desk.into === desk.source ? source : "", ...desk.taken];
    const { tests, item } = this.file.kit;
    const areTitles = tests.name(["a", "b"]).includes(" ");
    return drafts.map((draft) => {
      let { name } = draft;
      // A title clashes only with another. A name may not shadow anything, the function under test included.
      const isTaken = (): boolean =>
        areTitles
          ? new RegExp(`["'\`]${RegExp.escape(name)}["'\`]`).test(taken.join("\n"))
          : mentions(taken.join("\n"), name) || item.name === name;
      for (let number = 2; isTaken(); number++) name = this.file.extended(draft.name, `${number}`);
      taken.push(`"${name}"`);
      return { ...draft, name };
    });
  }

  async #outcome(): Promise<CoverOutcome> {
    const { kept, regressions, killed, alive } = this.#keeper;
    const [suspects, warnings] = [this.#suspects, this.#warnings];
    const apart = kept.filter((draft) => this.#cases.has(draft) || draft === regressions[0]);
    const tabled = folded(this.file, kept.filter((draft) => !apart.includes(draft)));
    const joined = gathered(this.file, tabled);
    // A row of a table counts as a test, and an assertion beside others does not.
    const layouts = [{ drafts: [...apart, ...joined], count: kept.length - tabled.length + joined.length }];
    if (layouts[0]!.drafts.length < kept.length) layouts.push({ drafts: kept, count: kept.length });
    for (const { drafts, count } of kept.length > 0 ? layouts : []) {
      const named = this.#renamed(drafts);
      if ((await this.#lab.run(named, { final: true })).result !== "passed") continue;
      return {
        into: this.#lab.render(named, { final: true }),
        kept: count,
        regressions: named.filter((_, index) => regressions.includes(drafts[index]!)).map(({ name }) => name),
        killed,
        alive,
        suspects,
        warnings,
      };
    }
    return { kept: 0, regressions: [], killed: 0, alive: this.input.alive, suspects, warnings };
  }
}
