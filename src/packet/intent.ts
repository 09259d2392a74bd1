import { wordsOf } from "../text/spans.ts";

/** "Removes" and "converts" say what code does when it runs, so they are not here. */
const REMOVES = /^(remov|delet|dropp?|eliminat|inlin|mov|eras|stripp?)(e|ed|ing)?$|^rid$/;
const REPLACES =
  /^(renam|replac|merg|splitt?|convert|turn|combin|fold|swapp?)(e|ed|ing)?$|^(replaces|instead)$/;
const NEGATES = /^(not|never|don't|dont|without|keep|except|leave)$/;
/** Words after which a name is no longer what the verb acts on: "remove the rounding from area". */
const ENDS_OBJECT =
  /^(of|from|in|inside|within|to|into|with|so|that|which|when|where|if|using|by|as|for|on|at|like|because|since|then|but|no|make|use|add|update|fix|change|return|before|after|\()$/;
const FILLER =
  /^(the|an?|its|their|both|all|two|also|too|now|old|unused|dead|legacy|deprecated|obsolete|redundant|private|should|must|can|entirely|completely|altogether)$/;
const KIND =
  /^(functions?|methods?|class(es)?|helpers?|definitions?|constants?|variables?|fields?|propert(y|ies)|types?|structs?|enums?|interfaces?|components?|decorators?|annotations?|attributes?|keys?|sections?|tests?|wrappers?)$/;
const CHANGES_DOCS =
  /\b(add|update|(re)?write|reword|fix|change|improve|correct|shorten|translate|remove|drop)\b[^.]*\bdoc(s|strings?|tests?|umentation)?\b|\bdocument\b|\b(in|to) (the|its) docstring/i;

/** The name that a phrase ends in or sets beside its kind: `edge` in "the edge function", but none in "the Cache entries". */
function nameIn(phrase: readonly string[]): string | undefined {
  const words = phrase.filter((word, index) =>
    !FILLER.test(word.toLowerCase()) || (word === "a" && !phrase[index + 1])
  );
  if (words.length <= 1) return words[0] ?? phrase.at(-1);
  const [before, last] = words.slice(-2) as [string, string];
  return KIND.test(before) && !(KIND.test(last) && words.length > 2)
    ? last
    : KIND.test(last)
    ? before
    : undefined;
}

/** What a goal asks for beyond new code, read from its wording. In doubt it asks for nothing, and so nothing is lost. */
export class Goal {
  readonly #text: string;
  readonly #words: Set<string>;
  readonly #unwanted = new Set<string>();
  readonly #removed = new Set<string>();
  readonly #replaced = new Set<string>();

  /** "Delete it" means one of the `targets`. */
  constructor(text: string, private readonly targets: readonly string[] = []) {
    this.#text = text;
    this.#words = wordsOf(text);
    for (const sentence of text.split(/[.!?;](?:\s|$)|\n\s*(?:\n|[-*] )/)) this.#read(sentence);
  }

  has(pattern: RegExp): boolean {
    return pattern.test(this.#text);
  }

  names(word: string): boolean {
    return this.#words.has(word);
  }

  /** Whether `word` is any part of what it asks to remove, as "comment" is in "remove the comment lines". */
  takesOut(word: string): boolean {
    return this.#unwanted.has(word);
  }

  /** Whether it asks for `name` itself to go. */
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

  get changesDocs(): boolean {
    return this.has(CHANGES_DOCS);
  }

  /** Whether it asks for dead code to go, without naming it. */
  get sweeps(): boolean {
    return ["unused", "dead", "deprecated", "obsolete"].some((word) => this.takesOut(word)) &&
      ["code", "functions", "methods", "helpers", "definitions", "variables", "constants", "classes"].some((
        word,
      ) => this.takesOut(word));
  }

  #read(sentence: string): void {
    const bare = sentence.replace(/\b\w+(\.|::)(?=\w)|(?<=\w)\([^()]*\)/g, "");
    const words = bare.match(/[\p{L}_$#][\p{L}\p{N}_$]*(?:'\w+|[?!])?|[,:(]/gu) ?? [];
    const plain = words.map((word) => word.toLowerCase());
    const describes = /^(if|when|add|write|implement|create)$/.test(plain[0] ?? "");
    for (const [index, word] of plain.entries()) {
      const verb = REMOVES.test(word) ? this.#removed : REPLACES.test(word) ? this.#replaced : undefined;
      const previous = plain[index - 1] ?? "";
      if (!verb || plain.slice(Math.max(0, index - 3), index).some((earlier) => NEGATES.test(earlier))) {
        continue;
      }
      // "clear must remove items" and "Add clear to remove items" are about what the code does.
      if (
        /^(should|must|will|can)$/.test(previous) || (describes && previous === "to" && word !== "replace")
      ) continue;
      const isPassive = /^(be|is|are|gets?)$/.test(previous) && word !== "rid";
      const skipped = /^(rid|instead)$/.test(word) ? 2 : 1;
      const rest = isPassive ? words.slice(0, index - 1) : words.slice(index + skipped, index + 60);
      const end = rest.findIndex((each) =>
        [ENDS_OBJECT, NEGATES].some((stop) => stop.test(each.toLowerCase()))
      );
      const object = rest.slice(0, end < 0 ? undefined : end);
      if (verb === this.#removed) object.forEach((each) => this.#unwanted.add(each));
      const meansTarget =
        /^(it|them|(this|these) (function|method|class|definition)(e?s)?)\b/.test(object.join(" ")) &&
        (index === 0 || this.has(/\b(unused|dead|obsolete|deprecated|no longer|not used)\b/i));
      const phrases = object.join(" ").split(/ ?(?:[,:]|\b(?:and|or)\b) ?/);
      const names = meansTarget ? this.targets : phrases.flatMap((phrase) => nameIn(phrase.split(" ")) || []);
      for (const name of names) verb.add(name);
    }
  }
}
