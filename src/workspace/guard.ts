import { dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import ignore from "ignore";
import { invalid, type LexError } from "../core/errors.ts";
import { ifExists } from "../core/files.ts";
import type { Os } from "../core/platform.ts";
import { clip, decodeDocument } from "../core/text.ts";

const MAX_LINKS = 40;

const refuse = (path: string, why: string, fix: string): LexError =>
  invalid(`${clip(path, 200)} ${why}`, fix);

/** Why a name cannot be used for a file in a repository, if it cannot. */
export function nameProblem(name: string, os: Os = Deno.build.os): string | undefined {
  // deno-lint-ignore no-control-regex
  if (/[\x00-\x1f\x7f]/.test(name)) return "holds a control character";
  // A UTF-16 unit takes at most three bytes, so a short name need not be encoded.
  if (name.length > 85 && new TextEncoder().encode(name).length > 255) return "has a name that is too long";
  // Case-blind file systems, Windows' short names and trailing dots, and characters that HFS+ skips all reach these.
  const plain = name.replace(/[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]/g, "");
  const reserved = /^(?:\.(git|lex)[. ]*|(git|lex)~\d)$/i.exec(plain);
  if (reserved) return `is inside .${(reserved[1] ?? reserved[2]!).toLowerCase()}`;
  if (os === "windows" && /[<>:"|?*]|[. ]$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/i.test(name)) {
    return "is not a name that Windows allows";
  }
}

/** The one check on every path that comes from a packet, a model or a stored run. */
export class PathGuard {
  private constructor(readonly root: string, private readonly ignored?: ReturnType<typeof ignore>) {}

  /** `root` must be a real path. */
  static async open(root: string): Promise<PathGuard> {
    const rules = await ifExists(Deno.readFile(join(root, ".agentignore")));
    return new PathGuard(root, rules ? ignore().add(decodeDocument(rules)) : undefined);
  }

  /** For lex's own look at files that the model may not see. */
  withoutAgentignore(): PathGuard {
    return this.ignored ? new PathGuard(this.root) : this;
  }

  /** Whether a path from the root is kept from the model. A folder's path ends in a slash. */
  hides(path: string): boolean {
    return path.split("/").some((name) => name && nameProblem(name)) || Boolean(this.ignored?.ignores(path));
  }

  /**
   * The file that `path` really names, from the root and with forward slashes; "." for the root itself.
   * Throws when it, or a link on the way, leaves the root or enters `.git`, `.lex` or an `.agentignore` match.
   */
  async resolve(path: string): Promise<string> {
    let current = this.#admit(path, resolve(this.root, path.replaceAll("\\", "/")));
    for (let links = 0; links <= MAX_LINKS; links++) {
      const next = await this.#followFirstLink(current);
      if (next === undefined) return current;
      current = this.#admit(path, next);
    }
    throw refuse(path, "is a loop of symbolic links", "Name the real file.");
  }

  /** As `resolve`, for a write. With `allowed` (resolved paths), only those files may change. */
  async resolveForWrite(path: string, allowed?: readonly string[]): Promise<string> {
    const resolved = await this.resolve(path);
    if (allowed && !allowed.includes(resolved)) {
      throw refuse(path, "may not be changed", `Change only: ${allowed.join(", ")}.`);
    }
    if (!allowed && /^\.(agentignore|lex\.yaml)$/i.test(resolved)) {
      throw refuse(path, "sets lex's own limits", "Edit it yourself, or list it in `files`.");
    }
    return resolved;
  }

  #admit(written: string, absolute: string): string {
    const names = relative(this.root, absolute).split(sep);
    const path = names.join("/");
    if (names[0] === ".." || isAbsolute(path)) {
      throw refuse(written, "leads outside the repository", `Use a path under ${this.root}.`);
    }
    if (path === "") return ".";
    const problem = names.map((name) => nameProblem(name)).find(Boolean);
    if (problem) throw refuse(written, problem, "Name an ordinary file of the project.");
    if (this.ignored?.ignores(path)) {
      throw refuse(written, "is excluded by .agentignore", "Name another file, or remove the rule.");
    }
    return path;
  }

  /** Links are followed one at a time, since the Worker may not ask for the real path of what lies outside. */
  async #followFirstLink(path: string): Promise<string | undefined> {
    const names = path.split("/");
    for (let depth = 1; depth <= names.length; depth++) {
      const part = join(this.root, ...names.slice(0, depth));
      const info = await ifExists(Deno.lstat(part));
      if (!info) return undefined;
      if (info.isSymlink) return resolve(dirname(part), await Deno.readLink(part), ...names.slice(depth));
    }
  }
}
