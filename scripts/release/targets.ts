import { invalid } from "../../src/core/errors.ts";
import { PROGRAM } from "./project.ts";

export interface Target {
  /** As `deno compile --target` spells it. */
  triple: string;
  os: "linux" | "darwin" | "windows";
  cpu: "x86_64" | "aarch64";
  binary: string;
  /** It holds no version, so that `releases/latest/download/` can serve it. */
  archive: string;
}

const SYSTEMS = [["linux", "unknown-linux-gnu"], ["darwin", "apple-darwin"], [
  "windows",
  "pc-windows-msvc",
]] as const;

export const TARGETS: Target[] = SYSTEMS.flatMap(([os, suffix]) =>
  (["x86_64", "aarch64"] as const).map((cpu) => ({
    triple: `${cpu}-${suffix}`,
    os,
    cpu,
    binary: os === "windows" ? `${PROGRAM}.exe` : PROGRAM,
    archive: `${PROGRAM}-${cpu}-${suffix}.${os === "windows" ? "zip" : "tar.gz"}`,
  }))
);

export function targetsNamed(name: string): Target[] {
  const found = TARGETS.filter(({ triple }) => name === "all" || name === triple);
  if (found.length > 0) return found;
  throw invalid(
    `Unknown target "${name}"`,
    `Name one of: all, ${TARGETS.map(({ triple }) => triple).join(", ")}`,
  );
}
