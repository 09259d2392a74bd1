import { highlighted } from "./highlight.ts";
import { hang, inert } from "./lines.ts";
import type { Theme } from "./theme.ts";

const NUMBERS_FROM_COLUMNS = 50;

function fileLines(patch: string, width: number, theme: Theme, named: boolean): string[] {
  const lines = inert(patch).replace(/\n$/, "").split("\n");
  const lastNumber = Math.max(
    0,
    ...[...patch.matchAll(/^@@ -(\d+)\S* \+(\d+)/gm)].flatMap((m) => [+m[1]!, +m[2]!]),
  );
  const digits = width < NUMBERS_FROM_COLUMNS ? 0 : String(lastNumber + lines.length).length;
  const hasHeader = lines[0]!.startsWith("diff --git ");
  const ending = (hasHeader && /\.(\w+)"?$/.exec(lines[0]!)?.[1]) || "";
  const drawn: string[] = [];
  let at: { before: number; after: number } | undefined;
  for (const line of lines) {
    const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(line);
    if (hunk) {
      if (at) drawn.push(theme.dim(`${" ".repeat(digits)} ⋮`));
      at = { before: Number(hunk[1]), after: Number(hunk[2]) };
    } else if (at || !hasHeader) {
      const sign = line[0] ?? " ";
      const style = sign === "+" ? theme.good : sign === "-" ? theme.bad : theme.dim;
      const number = !at || sign === "\\" ? "" : sign === "-" ? at.before++ : at.after++;
      if (at && sign === " ") at.before++;
      const gutter = at && digits > 0 ? `${String(number).padStart(digits)} ` : "";
      // What goes stays red throughout, so that it cannot be taken for what comes.
      const code = sign === "+" || sign === " " ? highlighted(line.slice(1), ending, theme)?.[0] : undefined;
      const lead = `${style(gutter)}${style(sign)} `;
      drawn.push(...hang(lead, code ?? line.slice(1), width, code && sign === "+" ? undefined : style));
    } else if (line.startsWith("diff --git ")) {
      if (named) {
        drawn.push(...hang("", line.replace(/^diff --git "?a\/(.*?)"? "?b\/\1"?$/, "$1"), width, theme.bold));
      }
    } else if (line === "GIT binary patch") {
      return [...drawn, theme.dim("binary file")];
    } else if (!/^(index |--- |\+\+\+ |new file mode 100644)/.test(line)) {
      drawn.push(...hang("", line, width, theme.dim));
    }
  }
  return drawn;
}

/** A unified diff with line numbers in place of its headers. A lone file is not named if `title` names it. */
export function drawDiff(diff: string, width: number, theme: Theme, title = ""): string[] {
  const patches = diff.split(/(?<=\n)(?=diff --git )/);
  const path = /^diff --git a\/(.*) b\/\1\n/.exec(diff)?.[1];
  const named = patches.length > 1 || path === undefined || !title.split(" ").includes(path);
  return patches.flatMap((patch) => fileLines(patch, width, theme, named));
}
