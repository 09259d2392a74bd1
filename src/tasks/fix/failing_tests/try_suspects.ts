import { type Attempt, makeAttempt, type Workbench } from "../../../attempt/attempt.ts";
import { Dialogue } from "../../../attempt/dialogue.ts";
import { prepareNext } from "../../../attempt/search.ts";
import type gather from "../../../context/gather.worker.ts";
import { LexError } from "../../../core/errors.ts";
import { readGrammar } from "../../../core/runtime.ts";
import { hasCode } from "../../../model/errors.ts";
import { excerptOf, failingTests, failuresIn } from "../../../verify/output/report.ts";
import { mentions } from "../../../verify/tests/test_paths.ts";
import type { Trial } from "../../../verify/trial.ts";
import type { FileChange } from "../../../workspace/change.ts";
import { grantedReads } from "../../../workspace/snapshot.ts";
import type { Hashes } from "../../../workspace/watched.ts";
import { checksOf, type Inquiry, type Mend, passedIn } from "./inquiry.ts";
import { targetOf } from "./places.ts";
import { LIKELIEST, type Suspect } from "./score.ts";

const MAX_TRIED = 5;

export type Desk = Pick<Workbench, "job" | "run" | "model" | "confined">;

export interface Cure extends Mend {
  suspect: Suspect;
  /** What the verdict rests on. */
  watched: Hashes;
}

/** The work on one suspect. */
interface Lead {
  suspect: Suspect;
  made: Attempt[];
  /** The attempts that count against the limit. */
  tries: number;
  talk?: { workbench: Workbench; dialogue: Dialogue };
  /** Why it is not tried again. */
  dropped?: string;
}

/** The forks of a first reply do not count as tries: they cost a few tokens each, and another suspect a whole prompt. */
const forksFreely = ({ tries, dropped, talk }: Lead): boolean =>
  tries === 1 && !dropped && !!talk?.dialogue.isForkNext;

const endsOf = (names: Iterable<string>): string[] =>
  [...names].map((name) => name.split(/::|\./).at(-1)!).filter(Boolean);

/** With several faults, only some of the failures bear on a suspect. */
function failuresOf({ ranBy }: Suspect, trial: Trial): string {
  const tests = endsOf(ranBy);
  const own = failuresIn(trial.text).filter((text) =>
    tests.some((name) => mentions(text.split("\n", 1)[0]!, name))
  );
  return excerptOf(own) || trial.excerpt;
}

/** A whole fix that is in doubt counts for less than a sure step. */
const worthOf = ({ verdict, stillFails }: Mend): number =>
  stillFails ? passedIn(stillFails) : verdict.status === "verified" ? Infinity : -Infinity;

/** Whether the tests that still fail never ran the suspect, so that nothing is left to mend there. */
function isSettled({ suspect, verdict, stillFails }: Cure): boolean {
  if (!stillFails) return verdict.status === "verified";
  const tests = endsOf(suspect.ranBy);
  return (tests.length > 0 &&
    !failingTests(stillFails).some((failing) => tests.some((name) => mentions(failing.name, name))));
}

/** Gives the model one suspect after another, until a change makes failing tests pass or the attempts are spent. */
export class SuspectSearch {
  /** The best change so far. One that leaves failures in the same code may only hide the fault, so it waits. */
  cure: Cure | undefined;
  readonly #leads: Lead[];

  constructor(
    private readonly inquiry: Inquiry,
    suspects: readonly Suspect[],
    private readonly fixtures: FileChange[],
    private readonly attempts: number,
  ) {
    this.#leads = suspects.filter(({ closed }) => !closed).slice(0, MAX_TRIED).map((suspect) => ({
      suspect,
      made: [],
      tries: 0,
    }));
  }

  /** What came of a suspect, for the receipt. */
  outcomeOf(suspect: Suspect): { attempts: number; dropped?: string } {
    const lead = this.#leads.find((each) => each.suspect === suspect);
    return { attempts: lead?.made.length ?? 0, dropped: lead?.dropped };
  }

  async run(openDesk: () => Promise<Desk>): Promise<void> {
    for (let left = LIKELIEST * this.attempts; left > 0 && !(this.cure && isSettled(this.cure));) {
      const forking = this.#leads.find(forksFreely);
      const lead = forking ?? this.#next();
      if (!lead) return;
      try {
        await this.#attempt(await openDesk(), lead, left);
        if (forking) continue;
        lead.tries++;
        left--;
      } catch (error) {
        if (!hasCode(error, "context_overflow")) throw error;
        if (lead.talk!.dialogue.isFirstPrompt) lead.dropped = "too big for the model";
        lead.talk!.dialogue.restart();
      }
    }
  }

  /** Each failure halves the odds that a place is the one, so the likeliest gets a second try before the third gets one. */
  #next(): Lead | undefined {
    const odds = (lead: Lead): number =>
      lead.suspect.score / (this.#leads.indexOf(lead) + 1) / 2 ** lead.tries;
    return this.#leads.filter(({ tries, dropped }) => !dropped && tries < this.attempts)
      .sort((a, b) => odds(b) - odds(a) || a.tries - b.tries)[0];
  }

  async #attempt(desk: Desk, lead: Lead, left: number): Promise<void> {
    lead.talk ??= await this.#open(desk, lead);
    if (!lead.talk) return;
    const { workbench, dialogue } = lead.talk;
    const open = this.#leads.reduce(
      (sum, { tries, dropped }) => sum + (dropped ? 0 : this.attempts - tries),
      0,
    );
    const last = desk.run.record.attempts.length + Math.min(left, open) + Number(forksFreely(lead));
    const attempt = await makeAttempt(workbench, dialogue, lead.made, last);
    prepareNext(dialogue, attempt, lead.made);
    lead.made.push(attempt);
    if (attempt.status === "cannot") lead.dropped = "the model declined";
  }

  async #open(desk: Desk, lead: Lead): Promise<Lead["talk"]> {
    const { job, run: { record: { packet } }, model, confined } = desk;
    const { inquiry, fixtures } = this;
    const { suspect } = lead;
    const task = `${
      suspect.symbol ? `\`${suspect.symbol}\`` : "This code"
    } has a bug, which makes the tests fail. Fix it.`;
    const input = {
      root: job.root,
      packet: {
        ...packet,
        goal: `${task} ${packet.goal}`.trim(),
        files: [targetOf(suspect)],
        checks: checksOf(packet),
      },
      fixtures,
      granted: grantedReads(job),
      baseline: { ...inquiry.baseline, failures: failuresOf(suspect, inquiry.failure!) },
      contextTokens: model.contextTokens,
    };
    const brief = await confined.run<typeof gather>("gather", input, { readGrammar }, job.signal).catch(
      (error) => {
        if (!(error instanceof LexError) || error.status !== "invalid") throw error;
        lead.dropped = error.message;
      },
    );
    if (!brief) return undefined;
    const judge: Workbench["judge"] = {
      needsReview: false,
      verify: async (changes) => {
        const { verdict, mend } = await inquiry.verify(changes, suspect);
        if (mend && (!this.cure || worthOf(mend) > worthOf(this.cure))) {
          this.cure = { ...mend, suspect, watched: brief.watched };
        }
        return verdict;
      },
    };
    return {
      workbench: { ...desk, brief, judge, before: "failed", slot: 0 },
      dialogue: new Dialogue(brief, model),
    };
  }
}
