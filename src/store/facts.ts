import { invalid } from "../core/errors.ts";
import { oneLine } from "../core/text.ts";
import type { Database } from "./database.ts";

export const MAX_FACT_CHARS = 500;
const MAX_QUERY_WORDS = 40;

/** Nearly any two English sentences share one of these. */
const COMMON_WORDS = new Set(
  ("a about all also am an and any are as at be been but by can could d did do does for from had has have he her " +
    "here his how i if in into is it its just ll m me my no not now of on or our please re s she should so some t " +
    "than that the their them then there these they this those to too up us ve was we were what when where which " +
    "who why will with would yes you your").split(" "),
);

export interface Fact {
  id: number;
  text: string;
}

function tidy(text: string): string {
  const line = oneLine(text);
  if (line.length > 0 && line.length <= MAX_FACT_CHARS) return line;
  throw invalid(`A fact cannot be ${line.length} characters long`, `Give it in 1 to ${MAX_FACT_CHARS}.`);
}

/** Short notes that outlast a chat, with full-text search. */
export class Facts {
  constructor(private readonly database: Database, private readonly root: string) {}

  /** Newest first. */
  list(): Fact[] {
    return this.database.all("SELECT id, text FROM facts WHERE root = ? ORDER BY id DESC", this.root);
  }

  get(id: number): Fact {
    const fact = this.database.get<Fact>(
      "SELECT id, text FROM facts WHERE root = ? AND id = ?",
      this.root,
      id,
    );
    if (!fact) throw invalid(`There is no fact ${id}`, "Look its number up first.");
    return fact;
  }

  /** A fact that is known already keeps its number. */
  save(text: string): Fact {
    const line = tidy(text);
    return this.database.transaction(() =>
      this.database.get<Fact>(
        "SELECT id, text FROM facts WHERE root = ? AND text = ? COLLATE NOCASE",
        this.root,
        line,
      ) ??
        this.database.get<Fact>(
          "INSERT INTO facts (root, text) VALUES (?, ?) RETURNING id, text",
          this.root,
          line,
        )!
    );
  }

  update(id: number, text: string): Fact {
    this.database.run("UPDATE facts SET text = ? WHERE root = ? AND id = ?", tidy(text), this.root, id);
    return this.get(id);
  }

  delete(id: number): Fact {
    const fact = this.get(id);
    this.database.run("DELETE FROM facts WHERE id = ?", id);
    return fact;
  }

  /** Best first: the facts that share a telling word with `query`, else, for a script without spaces, hold it. */
  search(query: string, limit: number): Fact[] {
    const words = [...new Set(query.toLowerCase().match(/[\p{L}\p{N}]+/gu))]
      .filter((word) => !COMMON_WORDS.has(word)).slice(0, MAX_QUERY_WORDS);
    if (words.length === 0) return [];
    const byWord = this.database.all<Fact>(
      `SELECT id, facts.text FROM fact_words CROSS JOIN facts ON id = fact_words.rowid
       WHERE fact_words MATCH ? AND root = ? ORDER BY rank LIMIT ?`,
      words.map((word) => `"${word}"`).join(" OR "),
      this.root,
      limit,
    );
    if (byWord.length > 0 || /^\p{ASCII}*$/u.test(query)) return byWord;
    const part = query.trim().toLowerCase();
    return this.list().filter(({ text }) => text.toLowerCase().includes(part)).slice(0, limit);
  }
}
