/** What a listing puts before a line: `12|`, `12: `, `12→`, a tab, `12. `, `L12 `. */
const NUMBER = /^ {0,6}L?(\d+)( ?[:|│→]|\t|[.)]?(?= )|$)/;

/**
 * The lines without the numbers of a listing, unless the file itself is such a list. Where the numbers could be
 * content, lines that the `original` has must show that they are not.
 */
export function withoutLineNumbers(lines: string[], original: string): string[] {
  const found = lines.flatMap((line) => [NUMBER.exec(line)].filter((match) => match !== null));
  const filled = lines.filter((line) => line.trim() !== "");
  if (found.length < filled.length * 0.6 || filled.every((line) => /^\s*\d+$/.test(line))) return lines;
  const known = new Set(original.split("\n").filter((line) => line.trim() !== ""));
  if ([...known].filter((line) => NUMBER.test(line)).length * 2 > known.size) return lines;

  const stripped = (gap: string): string[] =>
    lines.map((line) => {
      const rest = line.replace(NUMBER, "");
      return rest !== line && rest.startsWith(gap) ? rest.slice(gap.length) : rest;
    });
  const score = (reading: string[]): number => reading.filter((line) => known.has(line)).length;
  const hasGap = found.every(({ 0: number, 2: mark, input }) =>
    mark !== "\t" && /^( |$)/.test(input.slice(number.length))
  );
  const readings = hasGap ? [stripped(" "), stripped(""), stripped("  ")] : [stripped("")];
  const best = readings.toSorted((a, b) => score(b) - score(a))[0]!;
  const counts = found.every((match, index) => Number(match[1]) === Number(found[0]![1]) + index);
  const marks = found.length > 1 ? /[:|│→\t]|^$/ : /[|│→]/;
  const isListing = counts && found.length >= filled.length && found.some(([, , mark]) => mark) &&
    found.every(({ 0: number, 2: mark, input }) => marks.test(mark!) && (mark || input === number));
  // "1. Mix" in the place of "Mix" is a change to the text.
  const isList = found.every(([, , mark]) => /[.)]/.test(mark!)) &&
    !lines.some((line) => /^\d+[.)]( {2}|\s*$)/.test(line));
  return isListing || (score(best) > score(lines) && !isList) ? best : lines;
}
