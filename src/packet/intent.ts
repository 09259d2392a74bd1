import type { Packet, Target } from "./packet.ts";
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
const DOCS = "(doc(s|strings?|tests?|umentation)?|comments?|jsdoc|javadoc|godoc|rustdoc)";
/** The noun before it ends its phrase: "a comment on it", but not "a comment field". */
const LAST = `(?=\\s*($|[.,;:!]|(and|or|lines?|above|explaining|saying|${
  ENDS_OBJECT.source.slice(2, -5)
})\\b))`;

/** What else a goal can ask for. None of these lets a definition or a file go. */
const ASKS = {
  adds: /\b(add|append|define)\b/i,
  addsDefinition:
    /\b(add|create|write|implement)\b.{0,200}(?<!\b(?:every|each|all|all the|public) )\b(function|method|class|helper|type(?!s\b|.(?:hint|annot))|struct|\w+\()/i,
  addsOverload:
    /\b(?<!\b(the|this|that|each)( \S+)? )overload|\b(add|create|write) (an?|another) (\w+ )?(constructor|version|variant)\b|\bkeep the (others|\w+ ones?)\b/i,
  altersSignature:
    /\b(change|convert|switch|replace|widen|instead|in place of)\b|\b(parameter|argument)s?\b[^.]* (to|from)\b/i,
  writesTests: /\b(add|write|with|include|create)\b[^.]{0,30}\btests?\b/i,
  changesTests:
    /(?<!(not|never|n't) )\b(update|change|adjust|adapt|correct|rewrite|edit|remove|delete|drop|migrate|port)( (the|its|their|all|both|old|existing|unit|\S+ and))* (tests?|test_\w+|\S+[._]test\.\w+|expect\w+|assert\w*|snapshots?|doctests?)\b|\btests? (accordingly|to match)\b|\btest\w*(\.\w+)? ((must|should|needs? to|has to|have to) (now |then |also )?(expect|assert|change|be (updated|changed|adjusted))|(is|are) (wrong|outdated|out of date))|\bfix the (test's )?(expect|assert)/i,
  writesProgram:
    /\b(main|__main__|script|cli|command.line|entry.?point|example|usage|demo|prints?|logs?|outputs?)\b/i,
  changesDocs: new RegExp(
    `\\b(add|update|(re)?write|reword|fix|change|improve|correct|shorten|translate|remove|delete|strip|drop)\\b[^.]*\\b${DOCS}${LAST}` +
      `|(^|[.:] |and )document\\b|\\b(in|to) (the|its) ${DOCS}${LAST}`,
    "im",
  ),
  hides: /\bmake \S+ private\b|\b(unexport|stop exporting)\b/i,
  reindents: /(^|\. )(re-?)?indent\b|\b(fix|change) (the )?indentation\b|\b(to|use) (tabs|\w+ spaces)\b/im,
  endsInNewline: /\b(add|with) (an?|the) ((final|trailing) (newline|line break)|newline at (the )?end)/i,
  isFileWide: /\b(every(where)?|all|each|throughout|whole|entire|rename)\b/i,
  reachesCallers: /\b(rename|callers?|call sites?)\b/i,
};
const AS_CODE = /`[^`\n]+`|\b\w+(?=\()|\b\w+(?:\.\w+)+|\b\w*(_|[a-z][A-Z])\w*/g;
const SHORTENS =
  /^(?:rewrite|translate|shorten|summari[sz]e|condense) (?:th(?:e|is) )?(?:whole |entire )?`?([^\s`,]+)/i;

/** What a task permits in one file beyond new code. In doubt it permits nothing, and so nothing is lost. */
export interface Intent extends Record<keyof typeof ASKS, boolean> {
  /** The words of the goal, and those among them that it spells as code. */
  words: ReadonlySet<string>;
  codeWords: ReadonlySet<string>;
  /** What the goal points at: its code words, less those before a dot, and the words that it quotes. */
  mentions: ReadonlySet<string>;
  /** The names that are to go wherever they stand, if the goal asks for nothing else. */
  outgoing: ReadonlySet<string>;
  /** Whether the goal has `Owner.name`, with a dot or with colons. */
  spells(symbol: string): boolean;
  /** Whether it asks for one more function of this name: "add a `show` that takes a unit". */
  addsAnother(name: string): boolean;
  /** How the task spells what is to go. That chooses among the definitions of one name. */
  removalSymbols: string[];
  /** Whether `name` itself is to go, is to give way to something else, or either. */
  removes(name: string): boolean;
  replaces(name: string): boolean;
  releases(name: string): boolean;
  /** Whether `text` has a word of what is to be removed, as "comment" is in "remove the comment lines". */
  takesOut(text: string): boolean;
  /** Whether these lines, counted from 1, are to go. */
  removesLines(first: number, last: number): boolean;
  /** Dead code is to go, and is not named. */
  sweeps: boolean;
  /** Any number of lines may go, but no definition. */
  shortens: boolean;
  /** Nothing of the file has to stay. */
  rewrites: boolean;
}

export type Wishes = Pick<Packet, "goal" | "remove" | "rewrite">;

const lastName = (symbol: string | undefined): string[] =>
  symbol?.replace(/(?<=\w)(\(.+\))?(@\w+)?$/, "").split(/\.|::|#/).slice(-1) ?? [];

/** The only reader of a goal's wording. With `remove`, that key alone says what may go. */
export function intentOf(
  { goal, remove = [], rewrite = [] }: Wishes,
  { path, targets }: { path: string; targets: readonly Target[] } = { path: "", targets: [] },
): Intent {
  const sentences = goal.split(/[.!?;](?:\s|$)|\n\s*(?:\n|[-*] )/);
  const worded = readRemovals(goal, sentences, targets.flatMap(({ symbol }) => lastName(symbol)));
  const isKeyed = remove.length > 0;
  const listed = remove.filter((target) => target.path === path);
  const removed = isKeyed ? new Set(listed.flatMap(({ symbol }) => lastName(symbol))) : worded.removed;
  const replaced = isKeyed ? worded.replaced.intersection(removed) : worded.replaced;
  const unwanted = isKeyed ? wordsOf([...removed].join(" ")) : worded.unwanted;
  const telling = new Set(
    [...unwanted].map((word) => word.toLowerCase()).filter((word) => !FILLER.test(word)),
  );
  const takesOut = (text: string): boolean => !wordsOf(text.toLowerCase()).isDisjointFrom(telling);
  const rewrites = rewrite.includes(path) || listed.some(({ symbol, lines }) => !symbol && !lines);
  const isThisFile = (name?: string): boolean => name === "file" || `/${path}`.endsWith(`/${name}`);
  const withoutPath = path ? goal.replaceAll(path, "the file") : goal;
  const asks = Object.entries(ASKS).map(([name, wording]) => [name, wording.test(goal)]);
  const qualified = goal.match(/\b\w+(?:(?:\.|::)\w+)+/g)?.map((symbol) => symbol.replaceAll("::", ".")) ??
    [];
  const another = [
    ...goal.matchAll(/\b(?:add|create|write) (?:an?|another|one more) (?:new |second )?`?([\w.:]+)/gi),
  ];
  return {
    ...Object.fromEntries(asks) as Record<keyof typeof ASKS, boolean>,
    words: wordsOf(goal),
    codeWords: wordsOf(goal.match(AS_CODE)?.join(" ") ?? ""),
    mentions: mentionsIn(withoutPath),
    outgoing: ASKS.adds.test(goal) ? new Set() : readOutgoing(withoutPath),
    spells: (symbol) => qualified.some((spelled) => `.${spelled}`.endsWith(`.${symbol}`)),
    addsAnother: (name) => another.some(([, symbol]) => lastName(symbol)[0] === name),
    removalSymbols: isKeyed ? listed.flatMap(({ symbol }) => symbol ?? []) : qualified,
    removes: (name) => removed.has(name),
    replaces: (name) => replaced.has(name),
    releases: (name) => removed.has(name) || replaced.has(name),
    takesOut,
    removesLines: (first, last) => listed.some(({ lines }) => lines && lines[0] <= first && last <= lines[1]),
    sweeps: ["unused", "dead", "deprecated", "obsolete"].some((word) => unwanted.has(word)) &&
      takesOut("code functions methods helpers definitions variables constants classes"),
    shortens: rewrites ||
      (rewrite.length === 0 && sentences.some((sentence) => isThisFile(SHORTENS.exec(sentence.trim())?.[1]))),
    rewrites,
  };
}

const mentionsIn = (text: string): Set<string> =>
  wordsOf(
    [...text.match(AS_CODE) ?? [], ...text.match(/(?<!\w)(["'])\w+\1/g) ?? []].join(" ").replace(
      /\w+\.(?=\w)/g,
      "",
    ),
  );

/** `old` in "Replace every call of `old` by `new`", but nothing in "Replace the loop" or "Replace `old` in `f`". */
function readOutgoing(goal: string): Set<string> {
  const [first = "", ...others] = goal.trim().split(/[.!?;](?:\s+|$)/).filter(Boolean);
  const [, verb = "", object = ""] = /^(\w+) (.*?)(?: (?:with|by|to|into|for|from|in) |$)/s.exec(first) ?? [];
  const onlyNames = object.replace(AS_CODE, "").match(/\w+/g)?.every((word) =>
    FILLER.test(word) || /^(every(where)?|each|calls?|uses?|of|and|or)$/.test(word)
  );
  const isConfined = mentionsIn(/ (?:in|inside|within|from) (.*)/s.exec(first)?.[1] ?? "").size > 0;
  const asksMore = others.some((sentence) =>
    !sentence.toLowerCase().split(" ").some((word) => word === "no" || NEGATES.test(word))
  );
  const isExchange = [REMOVES, REPLACES].some((verbs) => verbs.test(verb.toLowerCase()));
  return isExchange && onlyNames !== false && mentionsIn(object).size > 0 && !isConfined && !asksMore
    ? mentionsIn(first.replace(/ (?:with|by|to|into|for) (?:`[^`]*`|\S+)/g, " "))
    : new Set();
}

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

/** What the verbs of removal act on. "Delete it" means the `targets`. */
function readRemovals(
  goal: string,
  sentences: string[],
  targets: string[],
): Record<"removed" | "replaced" | "unwanted", Set<string>> {
  const [removed, replaced, unwanted] = [new Set<string>(), new Set<string>(), new Set<string>()];
  for (const sentence of sentences) {
    const bare = sentence.replace(/\b\w+(\.|::)(?=\w)|(?<=\w)\([^()]*\)/g, "");
    const words = bare.match(/[\p{L}_$#][\p{L}\p{N}_$]*(?:'\w+|[?!])?|[,:(]/gu) ?? [];
    const plain = words.map((word) => word.toLowerCase());
    const describes = /^(if|when|add|write|implement|create)$/.test(plain[0] ?? "");
    for (const [index, word] of plain.entries()) {
      const verb = REMOVES.test(word) ? removed : REPLACES.test(word) ? replaced : undefined;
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
      if (verb === removed) object.forEach((each) => unwanted.add(each));
      const meansTarget =
        /^(it|them|(this|these) (function|method|class|definition)(e?s)?)\b/.test(object.join(" ")) &&
        (index === 0 || /\b(unused|dead|obsolete|deprecated|no longer|not used)\b/i.test(goal));
      const phrases = object.join(" ").split(/ ?(?:[,:]|\b(?:and|or)\b) ?/);
      const names = meansTarget ? targets : phrases.flatMap((phrase) => nameIn(phrase.split(" ")) || []);
      for (const name of names) verb.add(name);
    }
  }
  return { removed, replaced, unwanted };
}
