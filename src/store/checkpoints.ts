import type { Database } from "./database.ts";

/** A named point in a chat: its first `entries` entries, and its state at the time. */
export interface Checkpoint<State> {
  name: string;
  chat: string;
  entries: number;
  state: State;
  createdAt: number;
}

export class Checkpoints {
  constructor(private readonly database: Database, private readonly root: string) {}

  /** Newest first. */
  list<State>(): Checkpoint<State>[] {
    return this.database.all<Checkpoint<string>>(
      `SELECT name, chat, entries, state, created_at AS createdAt FROM checkpoints WHERE root = ?
       ORDER BY created_at DESC, rowid DESC`,
      this.root,
    ).map((row) => ({ ...row, state: this.database.parse<State>(row.state) }));
  }

  /** False when the name is taken. */
  add<State>({ name, chat, entries, state }: Omit<Checkpoint<State>, "createdAt">): boolean {
    return this.database.run(
      "INSERT OR IGNORE INTO checkpoints VALUES (?, ?, ?, ?, ?, ?)",
      this.root,
      name,
      chat,
      entries,
      JSON.stringify(state),
      Date.now(),
    ).changes > 0;
  }
}
