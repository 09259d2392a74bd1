import type { Database } from "./database.ts";

/** The tools for which the user answered "always". */
export class Approvals {
  constructor(private readonly database: Database, private readonly root: string) {}

  list(): string[] {
    return this.database
      .all<{ tool: string }>("SELECT tool FROM approvals WHERE root = ? ORDER BY tool", this.root)
      .map(({ tool }) => tool);
  }

  grant(tool: string): void {
    this.database.run("INSERT OR IGNORE INTO approvals VALUES (?, ?)", this.root, tool);
  }

  revoke(tool: string): void {
    this.database.run("DELETE FROM approvals WHERE root = ? AND tool = ?", this.root, tool);
  }
}
