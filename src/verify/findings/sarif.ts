import { parse as parseJsonc } from "jsonc-parser";
import type { ToolFinding } from "./finding.ts";

// The parts of SARIF 2.1 that lex reads. Any of them may be missing from what a tool writes.
interface Result {
  ruleId?: string;
  level?: string;
  message?: { text?: string };
  suppressions?: unknown[];
  fixes?: { description?: { text?: string } }[];
  locations?: {
    physicalLocation?: {
      artifactLocation?: { uri?: string };
      region?: { startLine?: number; startColumn?: number; endLine?: number; endColumn?: number };
    };
  }[];
}

interface Log {
  runs?: { results?: Result[] }[];
}

const listOf = <T>(value: T[] | undefined): T[] => Array.isArray(value) ? value.filter(Boolean) : [];
const textOf = (value: unknown): string => typeof value === "string" ? value : "";

function pathOf(uri: string, root: string): string {
  const spelt = uri.replace(/^file:\/*(?=\/)/, "").replace(/^\/(?=[A-Za-z]:)/, "");
  const path = spelt.replace(/(?:%[\da-f]{2})+/gi, (code) => new URLSearchParams(`a=${code}`).get("a")!);
  const prefix = `${root.replaceAll("\\", "/")}/`;
  return path.startsWith(prefix) ? path.slice(prefix.length) : path;
}

/** The results of a SARIF log in the output, whatever a script prints before and after it. */
export function sarifFindings(output: string, root: string): ToolFinding[] {
  const start = /"runs"\s*:\s*\[/.test(output) ? output.search(/^\{/m) : -1;
  const log: Log | undefined = start < 0 ? undefined : parseJsonc(output.slice(start));
  return listOf(log?.runs).flatMap(({ results }) => listOf(results)).flatMap((result) => {
    const { artifactLocation, region } = listOf(result.locations)[0]?.physicalLocation ?? {};
    const uri = textOf(artifactLocation?.uri);
    if (!uri || listOf(result.suppressions).length > 0) return [];
    const [fix] = listOf(result.fixes);
    return {
      tool: "",
      path: pathOf(uri, root),
      line: Number(region?.startLine) || 1,
      column: Number(region?.startColumn) || undefined,
      endLine: Number(region?.endLine) || undefined,
      endColumn: Number(region?.endColumn) || undefined,
      rule: textOf(result.ruleId),
      message: textOf(result.message?.text),
      hint: textOf(fix?.description?.text) || undefined,
      isWarning: result.level !== "error",
      fixable: fix !== undefined,
    };
  });
}
