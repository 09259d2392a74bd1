/** Each step takes the database one version on. Add steps at the end, and never edit a released one. */
export const MIGRATIONS: readonly string[] = [
  `CREATE TABLE chats (
     id TEXT PRIMARY KEY, root TEXT NOT NULL, title TEXT NOT NULL, state TEXT NOT NULL,
     updated_at INTEGER NOT NULL
   );
   CREATE INDEX chats_by_root ON chats (root, updated_at);
   CREATE TABLE entries (
     id INTEGER PRIMARY KEY AUTOINCREMENT, chat TEXT NOT NULL REFERENCES chats ON DELETE CASCADE,
     body TEXT NOT NULL
   );
   CREATE INDEX entries_by_chat ON entries (chat);
   CREATE TABLE checkpoints (
     root TEXT NOT NULL, name TEXT NOT NULL, chat TEXT NOT NULL REFERENCES chats ON DELETE CASCADE,
     entries INTEGER NOT NULL, state TEXT NOT NULL, created_at INTEGER NOT NULL, PRIMARY KEY (root, name)
   );
   CREATE TABLE prompts (id INTEGER PRIMARY KEY, root TEXT NOT NULL, text TEXT NOT NULL, UNIQUE (root, text));
   CREATE TABLE approvals (root TEXT NOT NULL, tool TEXT NOT NULL, PRIMARY KEY (root, tool));`,

  `CREATE TABLE facts (id INTEGER PRIMARY KEY AUTOINCREMENT, root TEXT NOT NULL, text TEXT NOT NULL);
   CREATE INDEX facts_by_root ON facts (root);
   CREATE VIRTUAL TABLE fact_words USING fts5 (text, content = facts, content_rowid = id, tokenize = porter);
   CREATE TRIGGER fact_added AFTER INSERT ON facts BEGIN
     INSERT INTO fact_words (rowid, text) VALUES (new.id, new.text);
   END;
   CREATE TRIGGER fact_removed AFTER DELETE ON facts BEGIN
     INSERT INTO fact_words (fact_words, rowid, text) VALUES ('delete', old.id, old.text);
   END;
   CREATE TRIGGER fact_changed AFTER UPDATE ON facts BEGIN
     INSERT INTO fact_words (fact_words, rowid, text) VALUES ('delete', old.id, old.text);
     INSERT INTO fact_words (rowid, text) VALUES (new.id, new.text);
   END;
   CREATE TABLE spaces (
     id INTEGER PRIMARY KEY, root TEXT NOT NULL, model TEXT NOT NULL, dimensions INTEGER NOT NULL,
     UNIQUE (root, model, dimensions)
   );
   CREATE TABLE embeddings (
     entry INTEGER NOT NULL REFERENCES entries ON DELETE CASCADE, space INTEGER NOT NULL REFERENCES spaces,
     chat TEXT NOT NULL, signs BLOB NOT NULL, vector BLOB NOT NULL, PRIMARY KEY (entry, space)
   );
   CREATE INDEX embedding_signs ON embeddings (space, entry, chat, signs);`,
];
