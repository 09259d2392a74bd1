import { wordsOf } from "./spans.ts";

const REMOVES = /^(remov|delet|dropp?|eliminat|inlin|mov|eras|stripp?)(e|es|ed|ing|s)?$|^rid$/;
const REPLACES =
  /^(renam|replac|merg|splitt?|convert|turn|combin|fold|swapp?)(e|es|ed|ing|s)?$|^(split|instead)$/;
const NEGATES = /^(not|never|don't|dont|without|no|keep|except|but|leave)$/;
/** Words after which a name is no longer what the verb acts on: "remove the rounding from area". */
const ENDS_OBJECT =
  /^(from|in|inside|within|to|into|with|so|that|which|when|where|if|using|by|as|for|on|at|like|because|then|make|use|add|update|fix|change|return|before|after)$/;
const PRONOUN = /^(it|them|this|these)$/;

/** What a goal asks for beyond new code, read from its wording. In doubt it asks for nothing, and so nothing is lost. */
export class Goal {
  readonly #text: string;
  readonly #words: Set<string>;
  readonly #removed = new Set<string>();
  readonly #replaced = new Set<string>();

  /** "Delete it" means one of the `targets`. */
  constructor(text: string, targets: readonly string[] = []) {
    this.#text = text;
    this.#words = wordsOf(text);
    for (const sentence of text.split(/[.!?;](?:\s|$)|\n\s*\n/)) this.#read(sentence, targets);
  }

  has(pattern: RegExp): boolean {
    return pattern.test(this.#text);
  }

  names(word: string): boolean {
    return this.#words.has(word);
  }

  /** Whether it asks for `name` to go. */
  removes(name: string): boolean {
    return this.#removed.has(name);
  }

  /** Whether it asks for `name` to give way to something else. */
  replaces(name: string): boolean {
    return this.#replaced.has(name);
  }

  releases(name: string): boolean {
    return this.removes(name) || this.replaces(name);
  }

  /** Whether it asks for dead code to go, without naming it. */
  get sweeps(): boolean {
    return ["unused", "dead", "deprecated", "obsolete"].some((word) => this.removes(word)) &&
      ["code", "functions", "methods", "helpers", "definitions", "variables", "constants", "classes"].some((
        word,
      ) => this.removes(word));
  }

  #read(sentence: string, targets: readonly string[]): void {
    const words =
      sentence.replace(/\b\w+(\.|::)(?=\w)/g, "").match(/[\p{L}_$#][\p{L}\p{N}_$]*(?:'\w+|[?!])?/gu) ?? [];
    const plain = words.map((word) => word.toLowerCase());
    let into: Set<string> | undefined;
    plain.forEach((word, index) => {
      const verb = REMOVES.test(word) ? this.#removed : REPLACES.test(word) ? this.#replaced : undefined;
      if (verb && !into) {
        const before = plain.slice(Math.max(0, index - 3), index);
        if (before.some((earlier) => NEGATES.test(earlier) && earlier !== "but" && earlier !== "no")) return;
        // "edge should be removed"
        if (/^(be|is|are|gets?)$/.test(before.at(-1) ?? "")) {
          const subject = words.slice(Math.max(0, index - 8), index);
          const end = subject.findIndex((earlier) => /^(from|in|of|inside)$/i.test(earlier));
          for (const name of end < 0 ? subject : subject.slice(0, end)) verb.add(name);
        } else into = verb;
      } else if (
        word === "of"
          ? !/^(rid|instead)$/.test(plain[index - 1] ?? "")
          : ENDS_OBJECT.test(word) || NEGATES.test(word)
      ) {
        into = undefined;
      } else if (into) {
        into.add(words[index]!);
        const isWhole = /^(it|them)$/.test(word) ||
          /^(function|method|class|definition)s?$/.test(plain[index + 1] ?? "");
        if (PRONOUN.test(word) && isWhole) targets.forEach(into.add, into);
        if (verb) into = verb;
      }
    });
  }
}
