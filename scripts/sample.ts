import { cp } from "node:fs/promises";
import { join } from "node:path";
import { scratchFolder } from "../src/core/files.ts";

const PYTHON = Deno.build.os === "windows" ? "python" : "python3";

/** What the demo and the picture run on the sample, whose tests fail. */
export const SAMPLE_COMMANDS: string[][] = [["fix", "--apply", "--", PYTHON, "-m", "unittest"], ["diff"]];

/** A scratch copy of examples/shop. */
export async function copySample(): Promise<AsyncDisposable & { path: string }> {
  const scratch = await scratchFolder("demo");
  await cp(join(import.meta.dirname!, "..", "examples", "shop"), scratch.path, { recursive: true });
  return scratch;
}
