import { join } from "node:path";
import { invalid } from "../../core/errors.ts";
import { ifExists } from "../../core/files.ts";
import { countLines, patchText } from "../../text/patch.ts";
import { checkEdit } from "../../edit/check.ts";
import { type Intent, intentOf } from "../../packet/intent.ts";
import type { Syntax } from "../../syntax/parsers.ts";
import { replaceExact } from "../../edit/lines/replace.ts";
import { decodeSource, encodeSource } from "../../text/encoding.ts";
import { type FileChange, isChange, isExecutable } from "../../workspace/change.ts";
import { isUnder } from "../../workspace/snapshot.ts";
import type { Files } from "./files.ts";
import { type Call, defineTool, TEXT, type Tool, type ToolResult } from "./tool.ts";

const ACTIONS = ["make_folder", "move", "copy", "remove"] as const;
const MAX_FILES_AT_ONCE = 200;

function describeChange(change: FileChange): string {
  if (!change.after) return `Removed ${change.path}`;
  const { added, removed } = countLines(change);
  return `${change.before ? "Changed" : "Created"} ${change.path} +${added} -${removed}`;
}

async function commit(files: Files, call: Call, changes: FileChange[]): Promise<ToolResult> {
  if (!changes.some(isChange)) {
    throw invalid("That changes nothing", "The new text must differ from the old.");
  }
  await files.tree.write(call, changes);
  return { ok: true, output: changes.map(describeChange).join("\n"), diff: patchText(changes) };
}

/** The file at `path`, or the files in that folder. */
async function sources(files: Files, path: string): Promise<Map<string, Uint8Array>> {
  if (path === ".") throw invalid("That is the whole repository", "Name a file or a folder in it.");
  const paths = [...(await files.under(path)).keys()];
  if (paths.length > MAX_FILES_AT_ONCE) {
    throw invalid(`${path} holds ${paths.length} files`, `Take at most ${MAX_FILES_AT_ONCE} at once.`);
  }
  const found = new Map<string, Uint8Array>();
  for (const file of paths.length > 0 ? paths : [path]) found.set(file, await files.existing(file));
  return found;
}

async function executableMode(files: Files, path: string): Promise<number | undefined> {
  const mode = (await ifExists(Deno.stat(join(files.guard.root, path))))?.mode ?? 0;
  return isExecutable(mode) ? mode & 0o777 : undefined;
}

async function copies(files: Files, from: string, to: string | undefined): Promise<FileChange[]> {
  if (!to) throw invalid('A move or a copy needs "to"', "Give the new path.");
  const destination = await files.guard.resolve(to);
  if (isUnder(from, destination)) throw invalid(`${to} is ${from}, or inside it`, "Give another path.");
  const changes: FileChange[] = [];
  for (const [source, after] of await sources(files, from)) {
    const path = await files.forWrite(destination + source.slice(from.length));
    if (await files.tree.read(path)) throw invalid(`${path} already exists`, "Remove it first.");
    changes.push({ path, before: null, after, mode: await executableMode(files, source) });
  }
  return changes;
}

async function removals(files: Files, written: string): Promise<FileChange[]> {
  // The guard follows links, so this would remove the file that the link leads to.
  const path = await files.guard.resolve(written);
  if ((await Deno.lstat(join(files.guard.root, written)).catch(() => null))?.isSymlink) {
    throw invalid(`${written} is a link to ${path}`, "Leave it, or name the real file.");
  }
  const changes: FileChange[] = [];
  for (const [source, before] of await sources(files, path)) {
    changes.push({ path: await files.forWrite(source), before, after: null });
  }
  return changes;
}

/** With `inPlace`, the tree is the user's own, and an empty folder is made on disk. */
export function editTools(
  files: Files,
  syntax: Syntax,
  { task, inPlace }: { task: string; inPlace: boolean },
): Tool[] {
  async function write(
    call: Call,
    path: string,
    before: Uint8Array | null,
    text: string,
    leave: Partial<Intent>,
  ): Promise<ToolResult> {
    const file = { path, text: before && decodeSource(before, path), targets: [{ path }] };
    // Models leave out the last line break, so a file that had one keeps it.
    const ended = file.text?.endsWith("\n") ? text.replace(/[^\n]$/u, "$&\n") : text;
    const intent = { ...intentOf({ goal: task }, file), ...leave };
    const problem = checkEdit(file, ended, intent, await syntax.parserFor(file));
    if (!problem) {
      return await commit(files, call, [{ path, before, after: encodeSource(ended, before, path) }]);
    }
    const afresh = intent.shortens ? " To start afresh, remove the file first." : "";
    const how = problem.key ? ` To change or delete a part, use edit_file.${afresh}` : "";
    return { ok: false, output: `Nothing was written. ${problem.message}${how}` };
  }

  return [
    defineTool<{ path: string; old: string; new: string }>({
      name: "edit_file",
      description: "Replace the exact text `old` with `new`.",
      effect: "edits",
      required: { path: TEXT, old: TEXT, new: TEXT },
      async run(args, call) {
        const path = await files.forWrite(args.path);
        const before = await files.existing(path);
        const text = decodeSource(before, path);
        const result = replaceExact(text, args.old, args.new);
        if (result.kind === "missed") return { ok: false, output: result.problem };
        // What goes is quoted in `old`, so it is not lost by oversight.
        return await write(call, path, before, result.text, { shortens: true, releases: () => true });
      },
    }),
    defineTool<{ path: string; content: string }>({
      name: "write_file",
      description: "Write a whole file.",
      effect: "edits",
      required: { path: TEXT, content: TEXT },
      async run(args, call) {
        const path = await files.forWrite(args.path);
        const before = await files.tree.read(path);
        if (!before && (await files.under(path)).size > 0) {
          throw invalid(`${path} is a folder`, "Name a file.");
        }
        const rewrites = (await files.tree.changes()).some((change) =>
          change.path === path && !change.before
        );
        return await write(call, path, before, args.content.replaceAll("\r\n", "\n"), { rewrites });
      },
    }),
    defineTool<{ action: (typeof ACTIONS)[number]; path: string; to?: string }>({
      name: "manage_files",
      description: "Make a folder, or move, copy or remove a path.",
      effect: "edits",
      required: { action: { ...TEXT, enum: ACTIONS }, path: TEXT },
      optional: { to: TEXT },
      async run({ action, path, to }, call) {
        const resolved = await files.guard.resolve(path);
        if (action === "make_folder") {
          await files.tree.makeFolder(call, await files.forWrite(resolved));
          if (inPlace) await Deno.mkdir(join(files.guard.root, resolved), { recursive: true });
          return `Made ${resolved}/${inPlace ? "" : ", which is kept only if you put a file in it"}`;
        }
        return await commit(files, call, [
          ...action === "remove" ? [] : await copies(files, resolved, to),
          ...action === "copy" ? [] : await removals(files, path),
        ]);
      },
    }),
  ];
}
