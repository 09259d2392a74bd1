/** What a language brings with it. */
export interface StandardLibrary {
  /** The name needs no import. */
  isBuiltIn(name: string): boolean;
  /** The statement that imports a name from it. `member` is what follows the name's dot, where something does. */
  importOf(name: string, member?: string): string | undefined;
}

export const isAmong = (words: string): (name: string) => boolean => {
  const all = new Set(words.split(/\s+/));
  return (name) => all.has(name);
};

/** Finds the key whose list of words holds a name. */
export const homeIn = (lists: Record<string, string>, name: string): string | undefined =>
  Object.keys(lists).find((home) => lists[home]!.split(/\s+/).includes(name));
