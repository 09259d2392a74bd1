import { diffLines } from "../../text/line_diff.ts";
import { applyEdits, type Edit, type Span } from "../../text/spans.ts";
import type { SiteEdit, Way } from "./site.ts";

/** A line keeps its identity however many edits move it, which is how a site is known again. */
export interface WovenLine {
  text: string;
  /** The number of the original line that it is, or that it took the place of. */
  origin: number;
  addedBy?: SiteStep;
  removedBy?: SiteStep;
}

/** An edit as it lies in its file. `imports` steps only follow from the others. */
export interface SiteStep extends Omit<SiteEdit, "edits" | "needs"> {
  way: Way | "imports";
  removed: WovenLine[];
  added: WovenLine[];
  /** The steps that it cannot be kept without. */
  needs: SiteStep[];
}

/** Lines `from` up to `to`, counted from 0, give way to `lines`. */
export interface LineEdit {
  from: number;
  to: number;
  lines: string[];
}

/**
 * A file with every line that it has ever had, each marked with the steps that added and removed it. So any step
 * can be taken out again, whatever came after it.
 */
export class WovenFile {
  text: string;
  /** Those that `text` is made of. */
  lines: WovenLine[];
  #all: WovenLine[];
  #starts: number[] | undefined;

  constructor(readonly path: string, readonly original: string) {
    this.text = original;
    this.lines = this.#all = original.split("\n").map((text, index) => ({ text, origin: index + 1 }));
  }

  /** Where a line starts, counted from 0. One past the last gives the text's length and one. */
  startOf(index: number): number {
    if (!this.#starts) {
      let at = 0;
      this.#starts = [0, ...this.lines.map(({ text }) => at += text.length + 1)];
    }
    return this.#starts[Math.max(0, Math.min(index, this.lines.length))]!;
  }

  /** The line, counted from 0, that holds an offset. */
  indexAt(offset: number): number {
    let [low, high] = [0, this.lines.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (this.startOf(middle) <= offset) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  /** The whole lines that a span touches, without the last line break. */
  wholeLines({ start, end }: Span): Span {
    const last = this.indexAt(Math.max(start, end - 1));
    return { start: this.startOf(this.indexAt(start)), end: this.startOf(last + 1) - 1 };
  }

  /** The lines that `edits` really change. */
  lineEdits(edits: readonly Edit[]): LineEdit[] {
    if (edits.length === 0) return [];
    const first = this.indexAt(Math.min(...edits.map(({ start }) => start)));
    const last = this.indexAt(Math.max(...edits.map(({ end }) => end)));
    const offset = this.startOf(first);
    const before = this.text.slice(offset, this.startOf(last + 1) - 1);
    const local = edits.map(({ start, end, text }) => ({ start: start - offset, end: end - offset, text }));
    const after = applyEdits(before, local).split("\n");
    return diffLines(before.split("\n"), after).map(({ from, to, newFrom, newTo }) => (
      { from: first + from, to: first + to, lines: after.slice(newFrom, newTo) }
    ));
  }

  /** Lays in steps whose edits were all made against the present lines, and do not overlap. */
  weave(steps: ReadonlyMap<SiteStep, readonly LineEdit[]>): void {
    const ahead = new Map<WovenLine | undefined, WovenLine[]>();
    for (const [step, edits] of steps) {
      for (const { from, to, lines } of edits) {
        const removed = this.lines.slice(from, to);
        const added = lines.map((text, index) => {
          const { origin } = removed[index] ?? removed.at(-1) ?? this.lines[from] ?? this.lines.at(-1)!;
          return { text, origin, addedBy: step };
        });
        for (const line of removed) line.removedBy = step;
        step.needs = [...new Set([...step.needs, ...removed.flatMap(({ addedBy }) => addedBy ?? [])])];
        step.removed = step.removed.concat(removed);
        step.added = step.added.concat(added);
        // An insertion stands before the lines that replace its neighbour.
        const others = ahead.get(this.lines[from]) ?? [];
        ahead.set(
          this.lines[from],
          from === to ? added.concat(others as typeof added) : others.concat(added),
        );
      }
    }
    this.#show(
      [...this.#all, undefined].flatMap((line) => [...ahead.get(line) ?? [], ...line ? [line] : []]),
    );
  }

  /** Takes steps out for good. */
  unweave(steps: ReadonlySet<SiteStep>): void {
    for (const line of this.#all) if (line.removedBy && steps.has(line.removedBy)) line.removedBy = undefined;
    this.#show(this.#all.filter(({ addedBy }) => !addedBy || !steps.has(addedBy)));
  }

  /** The text as it would be without these steps. */
  textWithout(steps: ReadonlySet<SiteStep>): string {
    return this.#all.filter(({ addedBy, removedBy }) =>
      !(addedBy && steps.has(addedBy)) && (!removedBy || steps.has(removedBy))
    ).map(({ text }) => text).join("\n");
  }

  #show(all: WovenLine[]): void {
    this.#all = all;
    this.lines = all.filter(({ removedBy }) => !removedBy);
    this.text = this.lines.map(({ text }) => text).join("\n");
    this.#starts = undefined;
  }
}

export const joinLines = (lines: readonly WovenLine[]): string => lines.map(({ text }) => text).join("\n");
