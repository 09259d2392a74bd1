import { basename, dirname, join } from "node:path";
import { writeAtomically } from "../../core/files.ts";
import type { Job } from "../../core/job.ts";
import type { Env } from "../../core/platform.ts";
import { ancestors, below } from "../paths.ts";
import {
  entriesOf,
  inspect,
  orNull,
  type PlainFile,
  readPlain,
  removeTree,
  walkPlain,
  writePlain,
} from "../plain_files.ts";
import { INSIDE, type Rule } from "../sandbox/rules.ts";
import { neighbours } from "../sandbox/dependencies.ts";
import type { Slot } from "../slot.ts";
import type { Survey } from "../survey.ts";
import { borrowGit } from "./borrow_git.ts";
import { stampOf, type Stamps, syncMirror } from "./mirror_sync.ts";
import { moveVariables } from "./relocate.ts";
import type { ChangeSearch, Tree } from "./tree.ts";

/** Where git finds the objects, since the mirror covers their own path. */
const GIT_OBJECTS = `${INSIDE}/git-objects`;

/** A copy of the repository that is kept in lex's cache: shown at the repository's path, or used where it lies. */
export class Mirror implements Tree {
  readonly path: string;
  readonly #folder: string;
  readonly #stampsFile: string;
  #stamps: Stamps;
  #virtualenvs: string[] = [];
  #lent: string[] = [];
  #gitObjects: string | undefined;

  constructor(
    readonly kind: "mirror" | "relocated",
    private readonly job: Job,
    slot: Slot,
    private readonly confined: boolean,
  ) {
    // Some tools take a project's name from its folder.
    this.#folder = join(slot.folder, "tree", basename(job.root) || "root");
    this.#stampsFile = join(slot.folder, "stamps-1.json");
    this.#stamps = orNull<Stamps>(() => new Map(JSON.parse(Deno.readTextFileSync(this.#stampsFile)))) ??
      new Map();
    this.path = kind === "mirror" ? job.root : this.#folder;
  }

  rules(): Rule[] {
    const { root } = this.job;
    const lent = this.#lent.map((path): Rule => ({ access: "read", path: join(root, path) }));
    const objects = this.#gitObjects;
    if (this.kind === "mirror") {
      const git: Rule[] = objects ? [{ access: "read", path: GIT_OBJECTS, from: objects }] : [];
      return [{ access: "write", path: root, from: this.#folder }, ...lent, ...git];
    }
    // With the original out of sight, whatever still leads there fails, and cannot pass on the old code.
    return [
      { access: "none", path: root },
      { access: "read", path: dirname(this.#folder) },
      { access: "write", path: this.#folder },
      ...lent,
      ...objects ? [{ access: "read" as const, path: objects }] : [],
    ];
  }

  redirect(env: Env): Env {
    const move = { root: this.job.root, mirror: this.#folder, os: Deno.build.os };
    return this.kind === "relocated" ? moveVariables(move, env, this.#virtualenvs) : {};
  }

  async restore(survey: Survey): Promise<void> {
    const { root, signal } = this.job;
    const relocated = this.kind === "relocated";
    Deno.mkdirSync(dirname(this.#folder), { recursive: true });
    const plan = { root, mirror: this.#folder, survey, relocated, confined: this.confined, signal };
    const { stamps, lent } = await syncMirror(plan, this.#stamps);
    [this.#stamps, this.#lent, this.#virtualenvs] = [stamps, lent, survey.virtualenvs];
    await writeAtomically(this.#stampsFile, JSON.stringify([...stamps]));
    this.#gitObjects = borrowGit(root, this.#folder, relocated ? undefined : GIT_OBJECTS);
    if (relocated) this.#linkNeighbours(survey);
  }

  /** Lets a dependency on `../common` resolve from the mirror too. */
  #linkNeighbours(survey: Survey): void {
    const [around, parent] = [dirname(this.#folder), dirname(this.job.root)];
    for (const { name } of entriesOf(around)) {
      if (name !== basename(this.#folder)) removeTree(join(around, name));
    }
    const ways = neighbours(this.job.root, survey).flatMap((folder) => below(parent, folder) ?? []);
    for (const name of new Set(ways.map((way) => way.split("/")[0]!))) {
      Deno.symlinkSync(join(parent, name), join(around, name), { type: "junction" });
    }
  }

  write(path: string, content: Uint8Array | null, mode?: number): void {
    writePlain(this.#folder, path, content, mode);
  }

  read(path: string): PlainFile | null {
    return readPlain(this.#folder, path);
  }

  changed({ enter }: ChangeSearch): string[] {
    const present = new Set(walkPlain(this.#folder, enter));
    const differs = (path: string): boolean =>
      stampOf(inspect(join(this.#folder, path))) !== this.#stamps.get(path)?.[1];
    const removed = [...this.#stamps.keys()].filter((path) =>
      !present.has(path) && ancestors(path).every(enter)
    );
    return [...[...present].filter(differs), ...removed];
  }

  [Symbol.dispose](): void {}
}
