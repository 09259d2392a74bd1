import { keyOf, type Placed } from "./compare.ts";

/** Two rules can undo each other's edits, so even a site whose edits pass is not tried for ever. */
const MAX_EDITS = 12;
/** A model that fails this often in a row at one rule does not understand it, and hours could go on the rest. */
const MAX_FAILURES_IN_A_ROW = 20;

interface History {
  edits: number;
  /** Of the model's answers. */
  failures: number;
  /** What was wrong with the last edit: for the model, and in a few words for the receipt. */
  feedback?: string;
  why?: string;
  /** The model says that it rightly stays. */
  stays?: boolean;
  /** The kins whose edit did not work here. */
  misfits: Set<string>;
}

/** What has been tried at each site. */
export class Tries {
  readonly #byKey = new Map<string, History>();
  /** By rule. */
  readonly #streaks = new Map<string, number>();
  /** By the text of a search's match. */
  readonly #matchStreaks = new Map<string, number>();

  constructor(private readonly attempts: number, private readonly isSearch = false) {}

  of(site: Placed): History {
    return this.#byKey.getOrInsertComputed(
      keyOf(site),
      () => ({ edits: 0, failures: 0, misfits: new Set() }),
    );
  }

  isOpen(site: Placed): boolean {
    const { edits, stays } = this.of(site);
    return !site.closed && !stays && edits < MAX_EDITS;
  }

  mayAsk(site: Placed): boolean {
    return this.isOpen(site) && this.of(site).failures < this.attempts && !this.givenUp(site);
  }

  /** Why the model is no longer asked about sites like this one, if so. */
  givenUp(site: Placed): string | undefined {
    const isHopeless = this.failuresInARow(site) >= MAX_FAILURES_IN_A_ROW;
    return isHopeless ? `not tried, after ${MAX_FAILURES_IN_A_ROW} failures in a row` : undefined;
  }

  /** At the sites of its rule. */
  failuresInARow({ rule }: Placed): number {
    return this.#streaks.get(rule) ?? 0;
  }

  failedAt(site: Placed): void {
    this.#streaks.set(site.rule, this.failuresInARow(site) + 1);
    if (this.isSearch) this.#matchStreaks.set(site.message, (this.#matchStreaks.get(site.message) ?? 0) + 1);
  }

  passedAt({ rule, message }: Placed): void {
    this.#streaks.delete(rule);
    this.#matchStreaks.delete(message);
  }

  /** Matches of the same text would be the same question again, so a failure at one counts against them all. */
  setbacks(site: Placed): number {
    return Math.max(this.of(site).failures, this.#matchStreaks.get(site.message) ?? 0);
  }

  /** Gives back one attempt. */
  pardon(site: Placed): void {
    const history = this.of(site);
    history.failures = Math.max(0, history.failures - 1);
  }
}
