/** One function to write or mend in JavaScript, which lex's own runtime can run. */
export interface Exercise {
  name: string;
  goal: string;
  code: string;
  /** The model sees none of these. */
  cases: [args: unknown[], wanted: unknown][];
}

const unwritten = (name: string, parameters: string): { name: string; code: string } => ({
  name,
  code: `function ${name}(${parameters}) {\n  throw new Error("not implemented");\n}\n`,
});

/** From easy to hard, so that small models and large ones both differ on it. */
export const EXERCISES: Exercise[] = [
  {
    ...unwritten("clamp", "value, low, high"),
    goal: "Return value, but at least low and at most high.",
    cases: [[[5, 1, 9], 5], [[-2, 1, 9], 1], [[12, 1, 9], 9]],
  },
  {
    ...unwritten("chunk", "items, size"),
    goal: "Split items into arrays of size items each. The last may be shorter.",
    cases: [[[[1, 2, 3, 4, 5], 2], [[1, 2], [3, 4], [5]]], [[[], 3], []], [[[1], 4], [[1]]]],
  },
  {
    name: "median",
    code: "function median(numbers) {\n  const sorted = [...numbers].sort();\n" +
      "  return sorted[Math.floor(sorted.length / 2)];\n}\n",
    goal: "median([10, 9, 2]) must be 9, and median([1, 2, 3, 4]) must be 2.5. Fix both faults.",
    cases: [[[[10, 9, 2]], 9], [[[1, 2, 3, 4]], 2.5], [[[100, 20]], 60], [[[7]], 7]],
  },
  {
    ...unwritten("slugify", "title"),
    goal: 'Lower the case, turn each run of characters other than a-z and 0-9 into one "-", ' +
      'and leave no "-" at either end.',
    cases: [[["Hello, World!"], "hello-world"], [["  a__b 2 "], "a-b-2"], [["?!"], ""]],
  },
  {
    ...unwritten("parseDuration", "text"),
    goal:
      'Return the seconds in a text such as "1h30m" or "45s". The units are d, h, m and s, in that order, ' +
      "each at most once. Return null for anything else, the empty text included.",
    cases: [[["1h30m"], 5400], [["2d5s"], 172805], [["0s"], 0], [[""], null], [["5m1h"], null], [
      ["12"],
      null,
    ]],
  },
  {
    ...unwritten("mergeRanges", "ranges"),
    goal:
      "Given [start, end] pairs in any order, merge those that overlap or share an end, and return them sorted.",
    cases: [[[[[10, 12], [1, 3], [2, 6]]], [[1, 6], [10, 12]]], [[[[1, 9], [2, 3], [9, 11]]], [[1, 11]]], [[
      [],
    ], []]],
  },
  {
    ...unwritten("splitCsv", "line"),
    goal: "Split one line of CSV into its fields. A field in double quotes may hold commas, " +
      "and two double quotes inside it stand for one. Keep empty fields.",
    cases: [[['a,"b,c",d'], ["a", "b,c", "d"]], [['"say ""hi""",,'], ['say "hi"', "", ""]], [[""], [""]]],
  },
  {
    ...unwritten("evaluate", "text"),
    goal: "Return the value of an expression of whole numbers, + - * /, unary minus, brackets and spaces, " +
      "with the usual precedence. Return null if it is malformed or holds anything else.",
    cases: [
      [["2 + 3 * 4"], 14],
      [["-(1 - 4) * 2"], 6],
      [["8 / 4 / 2 - -1"], 2],
      [["(1 + 2"], null],
      [["1 2"], null],
      [["2 ** 3"], null],
    ],
  },
];
