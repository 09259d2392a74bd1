import { join } from "node:path";
import { z } from "zod";
import type { Folders } from "../../core/config/folders.ts";
import { writeAtomically } from "../../core/files.ts";
import { hashOf } from "../../workspace/change.ts";
import { plainTag } from "./catalog.ts";
import type { Endpoint, Usage } from "../model.ts";

const VERSION = 1;

const MEASURED = z.object({
  /** Null when the model answered too briefly to be timed. */
  tokensPerSecond: z.number().positive().nullable(),
  readTokensPerSecond: z.number().positive().nullable(),
  passed: z.int().nonnegative(),
  tasks: z.int().positive(),
  date: z.string(),
});

/** What `lex bench` found for one model on one server. */
export type Measured = z.infer<typeof MEASURED>;

const pathOf = (folders: Folders, { url }: Endpoint, name: string): string =>
  join(folders.cache, "measured", `${hashOf(`${url} ${plainTag(name)}`).slice(0, 16)}.json`);

export const saveMeasured = (
  folders: Folders,
  endpoint: Endpoint,
  name: string,
  measured: Measured,
): Promise<void> =>
  writeAtomically(pathOf(folders, endpoint, name), `${JSON.stringify({ version: VERSION, ...measured })}\n`);

/** Undefined also for a damaged file, which the next `lex bench` replaces. */
export async function readMeasured(
  folders: Folders,
  endpoint: Endpoint,
  name: string,
): Promise<Measured | undefined> {
  const saved = await Deno.readTextFile(pathOf(folders, endpoint, name)).then(JSON.parse).catch(() => null);
  return saved?.version === VERSION ? MEASURED.safeParse(saved).data : undefined;
}

/** How long the model takes to read and write this much, once it is loaded. */
export function expectedSeconds(measured: Measured | undefined, { prompt, output }: Usage): number | null {
  if (!measured?.tokensPerSecond || !measured.readTokensPerSecond) return null;
  return Math.ceil(prompt / measured.readTokensPerSecond + output / measured.tokensPerSecond);
}
