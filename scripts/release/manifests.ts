import { DESCRIPTION, PROGRAM, type Release } from "./project.ts";
import type { Target } from "./targets.ts";

export interface Archive extends Target {
  sha256: string;
}

const downloadUrl = ({ repository, version }: Release, file: string): string =>
  `${repository}/releases/download/v${version}/${file}`;

export function homebrewFormula(release: Release, archives: readonly Archive[]): string {
  const blocks = ([["darwin", "on_macos"], ["linux", "on_linux"]] as const).flatMap(([os, block]) => {
    const lines = archives.filter((each) => each.os === os).flatMap(({ cpu, archive, sha256 }) => [
      `    ${cpu === "aarch64" ? "on_arm" : "on_intel"} do`,
      `      url "${downloadUrl(release, archive)}"`,
      `      sha256 "${sha256}"`,
      "    end",
    ]);
    return lines.length > 0 ? [[`  ${block} do`, ...lines, "  end"].join("\n")] : [];
  });
  return `class LocalExecutor < Formula
  desc "${DESCRIPTION}"
  homepage "${release.repository}"
  version "${release.version}"
  license "${release.license}"

${blocks.join("\n\n")}

  def install
    bin.install "${PROGRAM}"
    # On Linux the flex formula links a lex of its own, now or later.
    bin.install_symlink "${PROGRAM}" => "lex" if OS.mac?
    generate_completions_from_executable(bin/"${PROGRAM}", "completions")
  end

  def caveats
    "Next, run: ${PROGRAM} setup"
  end

  test do
    assert_equal version.to_s, shell_output("#{bin}/${PROGRAM} --version").strip
  end
end
`;
}

export function scoopManifest(release: Release, archives: readonly Archive[]): string {
  const byCpu = (entry: (archive: Archive) => object): object =>
    Object.fromEntries(
      archives.filter(({ os }) => os === "windows").map((
        each,
      ) => [each.cpu === "aarch64" ? "arm64" : "64bit", entry(each)]),
    );
  const later = { ...release, version: "$version" };
  const manifest = {
    version: release.version,
    description: DESCRIPTION,
    homepage: release.repository,
    license: release.license,
    architecture: byCpu(({ archive, sha256 }) => ({ url: downloadUrl(release, archive), hash: sha256 })),
    bin: [`${PROGRAM}.exe`, [`${PROGRAM}.exe`, "lex"]],
    notes: "Next, run: lex setup",
    checkver: { github: release.repository },
    autoupdate: {
      architecture: byCpu(({ archive }) => ({ url: downloadUrl(later, archive) })),
      hash: { url: downloadUrl(later, "SHA256SUMS") },
    },
  };
  return `${JSON.stringify(manifest, null, 4)}\n`;
}

export function npmManifest({ version, license, repository }: Release): string {
  const manifest = {
    name: PROGRAM,
    version,
    description: DESCRIPTION,
    license,
    homepage: repository,
    type: "module",
    bin: { [PROGRAM]: "launch.cjs", lex: "launch.cjs" },
    engines: { node: ">=18" },
    // Exact, because the launcher asks that package's own code where the executable is.
    dependencies: { deno: Deno.version.deno },
  };
  return `${JSON.stringify(manifest, null, 2)}\n`;
}

/** An installer, with the repository's address filled in. */
export const withRepository = (script: string, { repository = "" }: Release): string =>
  script.replace(/(repository ?= ?)''/i, (_, assignment) => `${assignment}'${repository}'`);
