import type { Span } from "../../text/spans.ts";
import type { SiteEdit, Way } from "./site.ts";
import type { LineEdit, SiteStep } from "./weave.ts";
import { newStep, type Working } from "./working.ts";

/** Edits that are made against the same text, and checked together. No two touch one line. */
export class EditBatch {
  readonly steps = new Map<SiteStep, LineEdit[]>();
  readonly #stepOf = new Map<SiteEdit, SiteStep>();
  /** By path, in half lines: an odd number is the gap before a line. */
  readonly #taken = new Map<string, Set<number>>();

  constructor(private readonly files: Working) {}

  /** Whether an edit of the batch touches these lines. */
  touches(path: string, { start, end }: Span): boolean {
    const file = this.files.opened(path)!;
    return this.#clashes(path, [{ from: file.indexAt(start), to: file.indexAt(end) + 1, lines: [] }]);
  }

  /** Undefined when it changes nothing, or must wait for the next batch. */
  add(given: SiteEdit, way: Way): SiteStep | undefined {
    const { edits, needs = [], ...fields } = given;
    const { path } = fields;
    const lineEdits = this.files.opened(path)!.lineEdits(edits);
    if (this.#clashes(path, lineEdits) || needs.some((other) => !this.#stepOf.has(other))) return undefined;
    if (lineEdits.length === 0 && !fields.imports?.length) return undefined;
    if (!this.#taken.has(path)) this.#taken.set(path, new Set());
    for (const place of placesOf(lineEdits)) this.#taken.get(path)!.add(place);
    const step = { ...newStep({ ...fields, way }), needs: needs.map((other) => this.#stepOf.get(other)!) };
    this.steps.set(step, lineEdits);
    this.#stepOf.set(given, step);
    return step;
  }

  #clashes(path: string, edits: readonly LineEdit[]): boolean {
    return placesOf(edits).some((place) => this.#taken.get(path)?.has(place));
  }
}

const placesOf = (edits: readonly LineEdit[]): number[] =>
  edits.flatMap(({ from, to }) =>
    from === to ? [2 * from - 1] : Array.from({ length: 2 * (to - from) - 1 }, (_, index) => 2 * from + index)
  );
