import type { Database } from "./database.ts";

const KEPT = 100;

/** What the user typed, for the editor's history. */
export class Prompts {
  constructor(private readonly database: Database, private readonly root: string) {}

  /** Oldest first. */
  list(): string[] {
    return this.database
      .all<{ text: string }>("SELECT text FROM prompts WHERE root = ? ORDER BY id", this.root)
      .map(({ text }) => text);
  }

  add(text: string): void {
    this.database.transaction(() => {
      this.database.run("INSERT OR REPLACE INTO prompts (root, text) VALUES (?, ?)", this.root, text);
      this.database.run(
        "DELETE FROM prompts WHERE id IN (SELECT id FROM prompts WHERE root = ? ORDER BY id DESC LIMIT -1 OFFSET ?)",
        this.root,
        KEPT,
      );
    });
  }
}
