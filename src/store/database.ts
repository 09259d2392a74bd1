import { dirname } from "node:path";
import { DatabaseSync, type SQLInputValue, type StatementResultingChanges } from "node:sqlite";
import { invalid, LexError, messageOf } from "../core/errors.ts";
import { lock } from "../core/lock.ts";
import { MIGRATIONS } from "./migrations.ts";

const BUSY_TIMEOUT_MS = 30_000;

/** One SQLite file, shared safely between processes. Its failures are LexErrors that name the file. */
export class Database implements Disposable {
  private constructor(readonly path: string, private readonly sqlite: DatabaseSync) {}

  static async open(path: string, migrations: readonly string[] = MIGRATIONS): Promise<Database> {
    await Deno.mkdir(dirname(path), { recursive: true, mode: 0o700 });
    // SQLite does not wait for a second process that is switching a new file to WAL.
    using _lock = await lock(`${path}.lock`);
    // SQLite gives its -wal and -shm files the permissions of this one. It is not opened when it exists:
    // closing any handle on it would drop the locks of every connection in this process.
    await Deno.writeFile(path, new Uint8Array(), { createNew: true, mode: 0o600 }).catch((error) => {
      if (!(error instanceof Deno.errors.AlreadyExists)) throw error;
    });
    if (Deno.build.os !== "windows") await Deno.chmod(path, 0o600);
    const sqlite = explained(path, () => new DatabaseSync(path, { timeout: BUSY_TIMEOUT_MS }));
    const database = new Database(path, sqlite);
    try {
      database.#migrate(migrations);
    } catch (error) {
      sqlite.close();
      throw error;
    }
    return database;
  }

  #migrate(migrations: readonly string[]): void {
    const version = this.get<{ user_version: number }>("PRAGMA user_version")!.user_version;
    if (version > migrations.length) {
      throw invalid(`${this.path} is from a newer lex (version ${version})`, "Upgrade lex.");
    }
    this.#exec("PRAGMA journal_mode = WAL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON");
    if (version === migrations.length) return;
    this.transaction(() => {
      for (const step of migrations.slice(version)) this.#exec(step);
      this.#exec(`PRAGMA user_version = ${migrations.length}`);
    });
  }

  #exec(sql: string): void {
    explained(this.path, () => this.sqlite.exec(sql));
  }

  all<Row>(sql: string, ...values: SQLInputValue[]): Row[] {
    return explained(
      this.path,
      () => this.sqlite.prepare(sql).all(...values).map((row) => ({ ...row }) as Row),
    );
  }

  get<Row>(sql: string, ...values: SQLInputValue[]): Row | undefined {
    return this.all<Row>(sql, ...values)[0];
  }

  run(sql: string, ...values: SQLInputValue[]): StatementResultingChanges {
    return explained(this.path, () => this.sqlite.prepare(sql).run(...values));
  }

  /** Reads a column of JSON. */
  parse<T>(json: string): T {
    return explained(this.path, () => JSON.parse(json));
  }

  transaction<T>(work: () => T): T {
    if (this.sqlite.isTransaction) return work();
    // A plain BEGIN that later writes fails at once beside another writer, whatever the time-out.
    this.#exec("BEGIN IMMEDIATE");
    try {
      const result = work();
      this.#exec("COMMIT");
      return result;
    } finally {
      if (this.sqlite.isTransaction) this.#exec("ROLLBACK");
    }
  }

  [Symbol.dispose](): void {
    this.sqlite.close();
  }
}

function explained<T>(path: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (error instanceof LexError) throw error;
    const cause = messageOf(error);
    if (error instanceof SyntaxError || /not a database|malformed|corrupt/i.test(cause)) {
      throw invalid(
        `${path} is damaged (${cause}), and was left as it is`,
        "Restore it from a backup, rescue it with sqlite3's .recover, or move it away to start afresh.",
      );
    }
    throw invalid(`Cannot use ${path}: ${cause}`, "Check its permissions and the free disk space.");
  }
}
