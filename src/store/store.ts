import { join } from "node:path";
import type { Folders } from "../core/config/folders.ts";
import { Approvals } from "./approvals.ts";
import { Chats } from "./chats.ts";
import { Checkpoints } from "./checkpoints.ts";
import { Database } from "./database.ts";
import { Embeddings } from "./embeddings.ts";
import { Facts } from "./facts.ts";
import { Prompts } from "./prompts.ts";

/** What is kept for one repository. Nothing here can reach the rows of another. */
export class Store implements Disposable {
  readonly chats: Chats;
  readonly checkpoints: Checkpoints;
  readonly prompts: Prompts;
  readonly approvals: Approvals;
  readonly facts: Facts;
  readonly embeddings: Embeddings;

  private constructor(private readonly database: Database, root: string) {
    this.chats = new Chats(database, root);
    this.checkpoints = new Checkpoints(database, root);
    this.prompts = new Prompts(database, root);
    this.approvals = new Approvals(database, root);
    this.facts = new Facts(database, root);
    this.embeddings = new Embeddings(database, root);
  }

  static async open(folders: Pick<Folders, "data">, root: string): Promise<Store> {
    return new Store(await Database.open(join(folders.data, "chats.db")), root);
  }

  [Symbol.dispose](): void {
    this.database[Symbol.dispose]();
  }
}
