import { estimateTokens } from "../../core/text.ts";
import { Excerpt } from "../../syntax/excerpt.ts";
import { codeOf, indentOfItem, stubOf } from "../../syntax/outline.ts";
import { indentOf } from "../../text/spans.ts";
import type { Definition } from "./code_index.ts";
import { isConstructor } from "./uses.ts";

/** A function up to this size is shown with its body, which says more than its signature. */
const CODE_TOKENS = { code: 60, example: 150 };
const MAX_FIELDS_TOKENS = 110;
const MAX_FIELDS = 30;
const MAX_READ_CHARS = 20_000;
/** What it takes to open the excerpt of one more file. */
const HEADING_TOKENS = 14;
const SETS_FIELD = /^\s*(?:(?:self|this)(?:\.|->)|\$this->|@)\w+\s*(?::[^=]+)?=(?!=)/;
const FIELD_NAME = /^\s*(?:\$?\w+(?:\.|->)|@|pub\S* )?(\w+)/;

export interface ShownFile {
  path: string;
  text: string;
}

/** From the least to the most. */
const DETAILS = ["signature", "code", "example"] as const;
type Detail = (typeof DETAILS)[number];

/**
 * What a constructor or a struct says of fields: the lines that declare them, and then, for when those are too many,
 * their names in a comment.
 */
function fieldForms({ outline, item }: Definition): string[] {
  const { comment } = outline.language;
  const lines = codeOf(outline, item).slice(0, MAX_READ_CHARS).split("\n")
    .filter((line) => line.trim() && !line.trim().startsWith(comment));
  const listed = (fields: string[]): string => {
    const names = new Set(fields.flatMap((line) => FIELD_NAME.exec(line)?.[1] ?? []));
    return `${indentOf(fields[0] ?? "")}${comment} Fields: ${[...names].slice(0, MAX_FIELDS).join(", ")}`;
  };
  if (item.kind === "value") {
    const isRecord = lines.length > 2 && /^[^=]*\{$/.test(lines[0]!);
    const brief = isRecord ? [[lines[0], listed(lines.slice(1)), lines.at(-1)].join("\n")] : [];
    return [lines.join("\n"), ...brief];
  }
  const indent = indentOfItem(outline, item);
  const sets = lines.filter((line) => SETS_FIELD.test(line))
    .map((line) => indent + outline.language.indent + line.trim().replace(/(?<=[([{])$/, "..."));
  const [, head, closer] = /^([^]*) \.\.\.( \}| end)?$/.exec(stubOf(outline, item)) ?? [];
  if (!isConstructor(item) || !head || sets.length === 0) return [];
  const tail = closer ? [indent + closer.trim()] : [];
  return [
    [head, ...new Set(sets), ...tail].join("\n"),
    [head, listed(sets), ...tail].join("\n"),
    listed(sets).trim(),
  ];
}

function addDefinition(excerpt: Excerpt, definition: Definition, detail: Detail): void {
  const { item } = definition;
  if (detail !== "signature" && excerpt.addCode(item, CODE_TOKENS[detail])) return;
  const forms = detail === "signature" ? [] : fieldForms(definition);
  const fields = forms.find((form) => estimateTokens(form) <= MAX_FIELDS_TOKENS) ??
    (forms.length > 1 && forms.at(-1));
  if (fields) excerpt.addAs(item, fields);
  else excerpt.addStub(item);
}

/** Definitions from any number of files, each as its code or its signature, within one budget. */
export class Digest {
  readonly #chosen = new Map<Definition, Detail>();

  /** `frame` puts into a file's excerpt what it shows in any case. */
  constructor(
    private readonly frame: (path: string, excerpt: Excerpt, chosen: Definition[]) => void = () => {},
  ) {}

  /** Adds each definition for which there is room: the whole may come to `maxTokens`. */
  add(definitions: readonly Definition[], detail: Detail, maxTokens: number): void {
    for (const definition of definitions) {
      const had = this.#chosen.get(definition);
      if (
        (had && DETAILS.indexOf(had) >= DETAILS.indexOf(detail)) ||
        /^(?:overload|setter|deleter)$/.test(definition.item.variant)
      ) {
        continue;
      }
      this.#chosen.set(definition, detail);
      if (this.tokens <= maxTokens) continue;
      if (had) this.#chosen.set(definition, had);
      else this.#chosen.delete(definition);
    }
  }

  get tokens(): number {
    return this.files().reduce((sum, { text }) => sum + estimateTokens(text) + HEADING_TOKENS, 0);
  }

  /** One excerpt for each file that a definition comes from, and for the files of `also`. */
  files(also: readonly Pick<Definition, "path" | "outline">[] = []): ShownFile[] {
    // A type comes last, so that it is shown around its members and not in their place.
    const chosen = [...this.#chosen].sort(([a], [b]) => b.item.path.length - a.item.path.length);
    const outlines = new Map([...also, ...this.#chosen.keys()].map(({ path, outline }) => [path, outline]));
    return [...outlines].map(([path, outline]) => {
      const excerpt = new Excerpt(outline, Infinity);
      this.frame(path, excerpt, [...this.#chosen.keys()]);
      for (const [definition, detail] of chosen) {
        if (definition.path === path) addDefinition(excerpt, definition, detail);
      }
      return { path, text: `${excerpt}` };
    }).filter(({ text }) => text.trim());
  }
}
