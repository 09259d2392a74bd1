import { relative } from "node:path";
import { findRoot } from "../../workspace/root.ts";

/** The folder that lex was called in, from the repository's root. Undefined at the root itself. */
export async function calledFrom(cwd: string): Promise<string | undefined> {
  return relative(await findRoot(cwd), await Deno.realPath(cwd)).replaceAll("\\", "/") || undefined;
}
