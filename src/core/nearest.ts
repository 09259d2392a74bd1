/** Two letters in the wrong order count as one slip. */
function editDistance(a: string, b: string): number {
  let before: number[] = [];
  let row = Array.from({ length: b.length + 1 }, (_, i) => i);
  for (let i = 0; i < a.length; i++) {
    const next = [i + 1];
    for (let j = 0; j < b.length; j++) {
      const swapped = i > 0 && j > 0 && a[i] === b[j - 1] && a[i - 1] === b[j]
        ? before[j - 1]! + 1
        : Infinity;
      next.push(Math.min(row[j + 1]! + 1, next[j]! + 1, row[j]! + (a[i] === b[j] ? 0 : 1), swapped));
    }
    [before, row] = [row, next];
  }
  return row[b.length]!;
}

const plain = (word: string): string => word.slice(0, 100).toLowerCase();

/** The known word that `word` most likely stands for, however far it is. */
export function nearest(word: string, known: readonly string[]): string | undefined {
  return known
    .map((name) => ({ name, distance: editDistance(plain(word), name.toLowerCase()) }))
    .sort((a, b) => a.distance - b.distance)[0]?.name;
}

/** At most one letter in three is wrong, or one word is a fair part of the other. */
function isClose(a: string, b: string): boolean {
  const [short, long] = a.length < b.length ? [a, b] : [b, a];
  return editDistance(a, b) <= Math.max(1, long.length / 3) || (short.length > 3 && long.includes(short));
}

/** A question that names the known word which is close to `word`, with a space after it. Empty if none is close. */
export function didYouMean(
  word: string,
  known: readonly string[],
  spell: (name: string) => string = (name) => `"${name}"`,
): string {
  const meant = nearest(word, known.filter((name) => isClose(plain(word), plain(name))));
  return meant === undefined ? "" : `Did you mean ${spell(meant)}? `;
}
