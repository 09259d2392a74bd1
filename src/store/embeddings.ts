import type { ChatEntry } from "./chats.ts";
import type { Database } from "./database.ts";
import { closestSigns, cosine, quantize, signsOf } from "./vectors.ts";

/** How many of the rough matches are compared in full. */
const SHORTLIST = 256;

export interface Passage {
  /** The id of the saved entry. */
  entry: number;
  role: string;
  text: string;
}

/** Embeddings of what was said in saved chats. Vectors from different models are never compared. */
export class Embeddings {
  constructor(private readonly database: Database, private readonly root: string) {}

  /** The newest questions and answers that `model` has not embedded. */
  missing(model: string, limit: number): Passage[] {
    return this.database.all<{ id: number; body: string }>(
      `SELECT entries.id, body FROM entries CROSS JOIN chats ON chats.id = chat
       WHERE root = ?1 AND NOT EXISTS (
           SELECT 1 FROM embeddings JOIN spaces ON spaces.id = space WHERE entry = entries.id AND model = ?2)
         AND body ->> '$.message.role' IN ('user', 'assistant') AND body ->> '$.message.content' != ''
       ORDER BY entries.id DESC LIMIT ?3`,
      this.root,
      model,
      limit,
    ).map((row) => this.#passage(row));
  }

  add(model: string, embedded: readonly { entry: number; vector: readonly number[] }[]): void {
    this.database.transaction(() => {
      for (const { entry, vector } of embedded) {
        const space = [this.root, model, vector.length];
        this.database.run(
          "INSERT OR IGNORE INTO spaces (root, model, dimensions) VALUES (?, ?, ?)",
          ...space,
        );
        this.database.run(
          `INSERT OR REPLACE INTO embeddings SELECT entries.id, spaces.id, chat, ?, ? FROM entries, spaces
           WHERE entries.id = ? AND root = ? AND model = ? AND dimensions = ?`,
          new Uint8Array(signsOf(vector).buffer),
          new Uint8Array(quantize(vector).buffer),
          entry,
          ...space,
        );
      }
    });
  }

  /** Best first, from every chat but `exceptChat`. Signs pick a shortlist, and full vectors rank it. */
  nearest(model: string, query: readonly number[], exceptChat: string): (Passage & { similarity: number })[] {
    const space = this.database.get<{ id: number }>(
      "SELECT id FROM spaces WHERE root = ? AND model = ? AND dimensions = ?",
      this.root,
      model,
      query.length,
    );
    if (!space) return [];
    // One row for the lot: making an object of each would take several times longer than the search.
    const { entries, signs } = this.database.get<{ entries: string; signs: Uint8Array | null }>(
      `SELECT json_group_array(entry) AS entries, CAST(group_concat(signs, '') AS BLOB) AS signs
       FROM embeddings INDEXED BY embedding_signs WHERE space = ? AND chat != ?`,
      space.id,
      exceptChat,
    )!;
    if (!signs) return [];
    const ids = this.database.parse<number[]>(entries);
    const shortlist = closestSigns(new Uint32Array(signs.slice().buffer), signsOf(query), SHORTLIST);
    return this.database.all<{ id: number; body: string; vector: Uint8Array }>(
      `SELECT entries.id, body, vector FROM json_each(?) AS wanted
       CROSS JOIN embeddings ON entry = wanted.value AND space = ? CROSS JOIN entries ON entries.id = entry`,
      JSON.stringify(shortlist.map((position) => ids[position])),
      space.id,
    )
      .map((row) => ({ ...this.#passage(row), similarity: cosine(query, new Int8Array(row.vector)) }))
      .sort((a, b) => b.similarity - a.similarity);
  }

  #passage({ id, body }: { id: number; body: string }): Passage {
    const { message } = this.database.parse<ChatEntry>(body);
    return { entry: id, role: message.role, text: message.content };
  }
}
