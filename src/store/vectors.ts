/** One bit for the sign of each component. Vectors that point the same way differ in few bits. */
export function signsOf(vector: readonly number[]): Uint32Array {
  const words = new Uint32Array(Math.ceil(vector.length / 32));
  vector.forEach((value, index) => words[index >> 5]! |= Number(value > 0) << index);
  return words;
}

/** The vector's direction in a byte for each component. */
export function quantize(vector: readonly number[]): Int8Array {
  const largest = vector.reduce((max, value) => Math.max(max, Math.abs(value)), 0) || 1;
  return Int8Array.from(vector, (value) => Math.round(value / largest * 127));
}

export function cosine(a: ArrayLike<number>, b: ArrayLike<number>): number {
  let [product, aSquared, bSquared] = [0, 0, 0];
  for (let i = 0; i < a.length; i++) {
    product += a[i]! * b[i]!;
    aSquared += a[i]! ** 2;
    bSquared += b[i]! ** 2;
  }
  return product / (Math.sqrt(aSquared * bSquared) || 1);
}

function countBits(word: number): number {
  const pairs = word - ((word >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

/** The positions of the `count` rows of `packed` that differ least from `query`. */
export function closestSigns(packed: Uint32Array, query: Uint32Array, count: number): number[] {
  const rows = packed.length / query.length;
  // Distance and position share one number, so that the native sort can order them.
  const keys = new Float64Array(rows);
  for (let row = 0, at = 0; row < rows; row++) {
    let distance = 0;
    for (let word = 0; word < query.length; word++) distance += countBits(packed[at++]! ^ query[word]!);
    keys[row] = distance * rows + row;
  }
  return Array.from(keys.sort().subarray(0, count), (key) => key % rows);
}
