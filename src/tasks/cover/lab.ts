import { posix } from "node:path";
import type { Remote } from "../../core/confined.ts";
import type { Sample } from "../../verify/mutants/testbed.ts";
import type { CodeVersion, CoverHost, CoverInput } from "./host.ts";
import { probed, type Readings, readingsIn, unrolled } from "./mend.ts";
import { draftNamed, NAME_HOLE, type TestDraft, type TestFile } from "./test_file.ts";

/** Beside the run that first showed it to pass, and one by itself. */
const REPEATS = 3;

type How = Omit<CodeVersion, "source" | "into"> & { source?: string; probing?: boolean; final?: boolean };

interface Probed {
  drafts: readonly TestDraft[];
  readings: Readings;
  /** Those that ran to their end. */
  ran: TestDraft[];
}

/** The drafts among `drafts` that a run names as failing. */
export const failingIn = (drafts: readonly TestDraft[], { broke }: Sample): TestDraft[] =>
  drafts.filter(({ id }) => broke.some(({ name }) => draftNamed(name) === id));

/** Runs drafts. Each run holds as many as it can, since starting the runner is most of the cost. */
export class Lab {
  /** Why each draft that failed did so, by its id. */
  readonly errors = new Map<number, string>();

  constructor(
    private readonly file: TestFile,
    private readonly input: CoverInput,
    private readonly host: Pick<Remote<CoverHost>, "sample">,
  ) {}

  /** The test file with the drafts in it, beside or within `source`. */
  render(drafts: readonly TestDraft[], { source = this.input.source, probing, final }: How = {}): string {
    const { desk, into } = this.input;
    return this.file.render(desk.into === desk.source ? source : into, drafts, { marked: !final, probing });
  }

  run(drafts: readonly TestDraft[], how: How = {}): Promise<Sample> {
    const { source, atHead, repeated } = how;
    const isInline = this.input.desk.into === this.input.desk.source;
    const into = this.render(drafts, how);
    return this.host.sample({
      source: isInline ? undefined : source,
      into,
      atHead,
      repeated,
      isSound: !source,
    });
  }

  /** Runs drafts to learn what their assertions see. One that takes an iterator for a list is put right first. */
  async probe(given: readonly TestDraft[]): Promise<Probed> {
    const first = await this.#probe(given);
    const drafts = given.map((draft) => unrolled(this.file, draft, first.readings));
    return drafts.every((draft) => given.includes(draft)) ? first : await this.#probe(drafts);
  }

  async #probe(drafts: readonly TestDraft[]): Promise<Probed> {
    const readings: Readings = new Map();
    const probes = drafts.map((draft) => probed(this.file, draft));
    const ran = await this.passing(probes, { probing: true }, ({ text }) => {
      for (const [number, seen] of readingsIn(text)) readings.set(number, seen);
    });
    return { drafts, readings, ran: drafts.filter(({ id }) => ran.some((probe) => probe.id === id)) };
  }

  /** The drafts that pass. One that does not compile, hangs or ends the process takes no other with it. */
  async passing(
    drafts: readonly TestDraft[],
    how: How = {},
    see?: (sample: Sample) => void,
  ): Promise<TestDraft[]> {
    if (drafts.length === 0) return [];
    const sample = await this.run(drafts, how);
    see?.(sample);
    if (sample.result === "passed") return [...drafts];
    for (const { name, error = "" } of sample.broke) this.errors.set(draftNamed(name) ?? 0, error);
    const named = failingIn(drafts, sample);
    const culprits = named.length > 0 ? named : this.#pointedAt(drafts, how, sample.text);
    if (culprits.length > 0) {
      return await this.passing(drafts.filter((draft) => !culprits.includes(draft)), how, see);
    }
    if (drafts.length === 1) return [];
    const half = drafts.length >> 1;
    return [
      ...await this.passing(drafts.slice(0, half), how, see),
      ...await this.passing(drafts.slice(half), how, see),
    ];
  }

  /** The drafts that pass every time: each by itself, and all together after `others`, in both orders. */
  async steady(drafts: readonly TestDraft[], others: readonly TestDraft[]): Promise<TestDraft[]> {
    let left: TestDraft[] = [];
    for (const draft of drafts) left.push(...await this.passing([draft], { repeated: true }));
    for (let turn = 0; turn < REPEATS && left.length > 0; turn++) {
      const all = turn % 2 === 0 ? [...others, ...left] : [...others, ...left].reverse();
      const passed = await this.passing(all);
      left = others.every((other) => passed.includes(other))
        ? left.filter((draft) => passed.includes(draft))
        : [];
    }
    return left;
  }

  /** The drafts whose lines a compiler's errors point at. */
  #pointedAt(drafts: readonly TestDraft[], how: How, output: string): TestDraft[] {
    const lines = this.render(drafts, how).split("\n");
    const place = new RegExp(
      `${RegExp.escape(posix.basename(this.input.desk.into))}(?::|\\(|", line )(\\d+)`,
      "g",
    );
    const errors = output.replace(/^warning\b.*(?:\n.+)*/gm, "");
    const wrong = [...errors.matchAll(place)].map(([, line]) => Number(line) - 1);
    return drafts.filter(({ id, code }) => {
      const first = lines.findIndex((line) => draftNamed(line) === id);
      const length = code.slice(code.indexOf(NAME_HOLE)).split("\n").length;
      return wrong.some((line) => first <= line && line < first + length);
    });
  }
}
