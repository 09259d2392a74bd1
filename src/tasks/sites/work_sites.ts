import type { Remote } from "../../core/confined.ts";
import { ImportFinder } from "../../edit/code/find_import.ts";
import { followImports } from "../../edit/code/follow_imports.ts";
import { intentOf } from "../../packet/intent.ts";
import type { Syntax } from "../../syntax/parsers.ts";
import { workerSyntax } from "../../syntax/worker_syntax.ts";
import { PathGuard } from "../../workspace/guard.ts";
import { Snapshot } from "../../workspace/snapshot.ts";
import { SiteEngine } from "./engine.ts";
import type { SitesHost, SitesInput, SitesOutcome } from "./host.ts";
import { Reach } from "./reach.ts";
import type { Hunt } from "./hunt.ts";
import type { Site } from "./site.ts";
import { Working } from "./working.ts";
import { readContext } from "./read_context.ts";

/** The confined side of a task: sets the engine on the sites of the hunt that `huntIn` makes. */
export async function workSites<S extends Site>(
  input: SitesInput,
  host: Remote<SitesHost>,
  signal: AbortSignal,
  huntIn: (reach: Reach, syntax: Syntax, imports: ImportFinder) => Hunt<S> | Promise<Hunt<S>>,
): Promise<SitesOutcome> {
  const { root, granted, packet } = input;
  const syntax = workerSyntax(host);
  const reach = new Reach(new Snapshot(await PathGuard.open(root), [], granted), input.paths, packet.within);
  const intent = intentOf(packet);
  const finder = new ImportFinder(syntax, {
    paths: () => reach.files.pathsUnder("."),
    text: (path) => reach.files.text(path),
  });
  const files = new Working(
    (path) => reach.read(path),
    (file, offered) => followImports(file, offered, { syntax, finder, intent }),
  );
  const context = await readContext(packet, reach.files, syntax);
  const outcome = await new SiteEngine(
    await huntIn(reach, syntax, finder),
    files,
    syntax,
    { ...input, context },
    host,
    signal,
  ).run();
  return { ...outcome, filesRead: reach.paths.size };
}
