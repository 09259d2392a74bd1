import { dirname, join } from "node:path";
import { invalid } from "../../core/errors.ts";
import type { Job } from "../../core/job.ts";
import { assetsUnder, readAsset } from "../../core/runtime.ts";
import {
  type HostId,
  HOSTS,
  type InstallScope,
  type Layout,
  type McpLaunch,
  placesOf,
  SKILL_NAME,
} from "./hosts.ts";
import type { ManifestEntry } from "./manifest.ts";
import type { SharedPart } from "./part.ts";

export type Role = ManifestEntry["role"];

/** One thing that a host needs on disk: a whole file, a part of a shared one, or the absence of an old one. */
export type HostPiece =
  & { path: string; role: Role }
  & ({ kind: "file"; text: string } | { kind: "part"; part: SharedPart; value: unknown } | {
    kind: "absent";
  });

export const exists = (path: string): Promise<boolean> => Deno.lstat(path).then(() => true, () => false);

async function inUse(names: string[]): Promise<string> {
  for (const name of names) if (await exists(name)) return name;
  for (const name of names.toReversed()) if (await exists(dirname(name))) return name;
  return names.at(-1)!;
}

export function layoutOf(job: Job, id: HostId, scope: InstallScope): Layout {
  if (scope === "user") {
    const places = placesOf(job.env);
    if (!places) throw invalid("No home folder is set", "Set HOME, or install with --project.");
    return HOSTS[id].user(places);
  }
  const { skills, servers, auditor, instructions, superseded } = HOSTS[id].project;
  const rooted = (path: string): string => join(job.root, path);
  return {
    skills: rooted(skills),
    servers: servers.map(rooted),
    auditor: auditor && rooted(auditor),
    instructions: instructions?.map(rooted),
    superseded: superseded?.map(rooted),
  };
}

export async function serverPlace(id: HostId, layout: Layout): Promise<{ path: string; part: SharedPart }> {
  const path = await inUse(layout.servers);
  return { path, part: { kind: path.endsWith(".toml") ? "toml" : "json", section: HOSTS[id].serversKey } };
}

export async function piecesFor(id: HostId, layout: Layout, launch: McpLaunch): Promise<HostPiece[]> {
  const host = HOSTS[id];
  const pieces: HostPiece[] = [];
  for (const asset of await assetsUnder(`skill/${SKILL_NAME}/`)) {
    const path = join(layout.skills, asset.slice("skill/".length));
    pieces.push({ path, role: "skill", kind: "file", text: await readAsset(asset) });
  }
  if (layout.auditor && host.auditor) {
    // The asset is written for Claude Code's plugin. Each host has its own way to name the tools and the model.
    const text = (await readAsset("skill/auditor.md")).replace(
      /^tools:.*\nmodel:.*/m,
      host.auditor.join("\n"),
    );
    pieces.push({ path: layout.auditor, role: "auditor", kind: "file", text });
  }
  const entry = JSON.parse(JSON.stringify(host.server(launch)));
  pieces.push({ ...await serverPlace(id, layout), role: "server", kind: "part", value: entry });
  if (layout.instructions) {
    const path = await inUse(layout.instructions);
    const value = (await readAsset("skill/instructions.md")).trim();
    pieces.push({ path, role: "instructions", kind: "part", part: { kind: "block" }, value });
  }
  for (const path of layout.superseded ?? []) pieces.push({ path, role: "superseded", kind: "absent" });
  return pieces;
}
