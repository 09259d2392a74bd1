import { invalid } from "../../core/errors.ts";
import { estimateTokens, plural } from "../../core/text.ts";
import { patchText } from "../../text/patch.ts";
import { decodeSource } from "../../text/encoding.ts";
import type { Files } from "./files.ts";
import { search } from "./search.ts";
import { defineTool, INTEGER, TEXT, type Tool } from "./tool.ts";

/** Kept free for the line that says what was left out. */
const NOTE_TOKENS = 40;

/** How many of `lines` fit; always one. */
function linesThatFit(lines: readonly string[], maxTokens: number): number {
  let left = maxTokens - NOTE_TOKENS;
  const over = lines.findIndex((line) => (left -= Math.max(estimateTokens(line), line.length / 4) + 1) < 0);
  return over === -1 ? lines.length : Math.max(1, over);
}

/** The paths, one a line. Where they do not fit, the deepest folders are each shown as a count. */
export function listing(paths: readonly string[], maxTokens: number): string {
  const split = paths.map((path) => path.split("/"));
  let lines = paths;
  let depth = split.reduce((deepest, names) => Math.max(deepest, names.length), 0);
  while (linesThatFit(lines, maxTokens) < lines.length && --depth > 0) {
    const groups = Map.groupBy(split, (names) => names.slice(0, depth).join("/"));
    if (groups.size === 1) break;
    lines = [...groups].map(([name, members]) =>
      members[0]!.length > depth ? `${name}/ (${plural(members.length, "file")})` : name
    );
  }
  const shown = linesThatFit(lines, maxTokens);
  return [...lines.slice(0, shown), ...shown < lines.length ? [`[${lines.length - shown} more]`] : []].join(
    "\n",
  );
}

export function page(text: string, fromLine: number, maxTokens: number): string {
  if (text === "") return "[The file is empty.]";
  const all = text.replace(/\n$/, "").split("\n");
  if (fromLine > all.length) {
    throw invalid(`The file has only ${plural(all.length, "line")}`, "Give a smaller from_line.");
  }
  const last = fromLine - 1 + linesThatFit(all.slice(fromLine - 1), maxTokens);
  const more = `\n[Lines ${fromLine}-${last} of ${all.length}. Read on with from_line ${last + 1}.]`;
  return all.slice(fromLine - 1, last).join("\n") + (last < all.length ? more : "");
}

export function readTools(files: Files, maxTokens: number): Tool[] {
  return [
    defineTool<{ path: string; from_line?: number }>({
      name: "read_file",
      description: "Read a file.",
      effect: "reads",
      required: { path: TEXT },
      optional: { from_line: INTEGER },
      async run({ path, from_line = 1 }) {
        const resolved = await files.guard.resolve(path);
        return page(
          decodeSource(await files.existing(resolved), resolved),
          Math.max(1, from_line),
          maxTokens,
        );
      },
    }),
    defineTool<{ path?: string }>({
      name: "list_files",
      description: "List the files in a folder.",
      effect: "reads",
      optional: { path: TEXT },
      async run({ path = "." }) {
        const found = await files.under(await files.guard.resolve(path));
        return listing([...found.keys()], maxTokens) || `No files in ${path}.`;
      },
    }),
    defineTool<{ query: string; path?: string }>({
      name: "search",
      description: "Find the lines that contain a plain text.",
      effect: "reads",
      required: { query: TEXT },
      optional: { path: TEXT },
      run: async ({ query, path = "." }) => search(files, query, await files.guard.resolve(path)),
    }),
  ];
}

export const diffTool = (files: Files, dormant: boolean): Tool =>
  defineTool({
    name: "diff",
    description: "Show your changes so far.",
    effect: "reads",
    dormant,
    run: async () => patchText(await files.tree.changes()) || "Nothing has changed.",
  });
