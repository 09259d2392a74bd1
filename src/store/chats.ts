import { invalid } from "../core/errors.ts";
import type { Message } from "../model/model.ts";
import type { Database } from "./database.ts";

/** One message, with what a screen needs to show it again. */
export interface ChatEntry {
  message: Message;
  /** Of a tool's result. */
  card?: { summary: string; ok: boolean; diff?: string };
  /** A message in the user's role that lex wrote, such as a correction. */
  aside?: boolean;
}

export interface ChatSummary {
  id: string;
  title: string;
  updatedAt: number;
  messages: number;
}

export interface StoredChat<State> {
  title: string;
  state: State;
  entries: ChatEntry[];
}

/** Saved chats. Entries are only ever appended, and are kept as JSON since SQLite would cut text at a NUL. */
export class Chats {
  constructor(private readonly database: Database, private readonly root: string) {}

  /** Newest first. */
  list(): ChatSummary[] {
    return this.database.all(
      `SELECT id, title, updated_at AS updatedAt, (SELECT count(*) FROM entries WHERE chat = chats.id) AS messages
       FROM chats WHERE root = ? ORDER BY updated_at DESC, rowid DESC`,
      this.root,
    );
  }

  /** The id of the one chat that starts with `prefix`. */
  find(prefix: string): string {
    const ids = this.list().map(({ id }) => id).filter((id) => prefix !== "" && id.startsWith(prefix));
    if (ids.length === 1) return ids[0]!;
    if (ids.length > 1) {
      throw invalid(`Several chats start with "${prefix}"`, `Name one of: ${ids.join(", ")}.`);
    }
    throw invalid(`This repository has no chat "${prefix}"`, "`lex chat -p /sessions` lists its chats.");
  }

  load<State>(prefix: string): StoredChat<State> {
    return this.database.transaction(() => {
      const id = this.find(prefix);
      const { title, state } = this.database.get<{ title: string; state: string }>(
        "SELECT title, state FROM chats WHERE id = ?",
        id,
      )!;
      const entries = this.database
        .all<{ body: string }>("SELECT body FROM entries WHERE chat = ? ORDER BY id", id)
        .map(({ body }) => this.database.parse<ChatEntry>(body));
      return { title, state: this.database.parse<State>(state), entries };
    });
  }

  /** Makes the chat or replaces its state, and appends `entries`, all in one step. */
  append<State>(id: string, { title, state, entries }: StoredChat<State>): void {
    this.database.transaction(() => {
      this.database.run(
        `INSERT INTO chats VALUES (?, ?, ?, ?, ?)
         ON CONFLICT DO UPDATE SET title = excluded.title, state = excluded.state, updated_at = excluded.updated_at`,
        id,
        this.root,
        title,
        JSON.stringify(state),
        Date.now(),
      );
      for (const entry of entries) {
        this.database.run("INSERT INTO entries (chat, body) VALUES (?, ?)", id, JSON.stringify(entry));
      }
    });
  }

  /** Its checkpoints and embeddings go with it. */
  delete(id: string): void {
    this.database.run("DELETE FROM chats WHERE root = ? AND id = ?", this.root, id);
  }
}
