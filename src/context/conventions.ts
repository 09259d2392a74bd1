import { posix } from "node:path";
import data from "../../assets/conventions.json" with { type: "json" };
import { languageOf } from "../syntax/languages/registry.ts";

interface Conventions {
  lines: string[];
  versions?: VersionRule[];
}

/** One thing that a repository may declare a version of. */
interface VersionRule {
  /** With `{version}` in it. */
  line: string;
  /** For each file name, a pattern whose first group is the version. `{folder}` is the name of the file's folder. */
  manifests: Record<string, string>;
  /** What is too new for a version below `since`. */
  features?: { since: string; name: string }[];
}

const CONVENTIONS = data as unknown as Record<string, Conventions | undefined>;
const MAX_FEATURES = 3;
const MAX_MANIFEST_CHARS = 100_000;

/** A few lines on how to write the file's language, held to the version that its nearest manifest declares. */
export async function conventionsFor(
  path: string,
  readText: (pathFromRoot: string) => Promise<string | null>,
): Promise<string> {
  const { lines = [], versions = [] } = CONVENTIONS[languageOf(path).conventions] ?? {};
  const held: string[] = [];
  for (const rule of versions) {
    const version = await declaredVersion(path, rule, readText);
    if (!version) continue;
    const tooNew = rule.features?.filter(({ since }) => isOlder(version, since)).slice(0, MAX_FEATURES) ?? [];
    const limit = tooNew.length > 0 ? `: no ${tooNew.map(({ name }) => name).join(", no ")}` : "";
    held.push(`${rule.line.replace("{version}", version)}${limit}.`);
  }
  return [held.join(" "), ...lines].filter(Boolean).join("\n");
}

async function declaredVersion(
  path: string,
  rule: VersionRule,
  readText: (path: string) => Promise<string | null>,
): Promise<string | undefined> {
  for (let folder = posix.dirname(path);; folder = posix.dirname(folder)) {
    for (const [name, pattern] of Object.entries(rule.manifests)) {
      const manifest = name === "{file}"
        ? path
        : posix.join(folder, name.replace("{folder}", posix.basename(folder)));
      const text = (await readText(manifest))?.slice(0, MAX_MANIFEST_CHARS) ?? "";
      const version = new RegExp(pattern, "im").exec(text)?.[1];
      if (version) return version;
    }
    if (folder === posix.dirname(folder)) return undefined;
  }
}

function isOlder(version: string, since: string): boolean {
  // C and C++ count by year, so that 98 comes before 11.
  const partsOf = (text: string): number[] =>
    (text.match(/\d+/g) ?? ["9999"]).map(Number).map((part, index) =>
      index === 0 && part >= 89 && part <= 99 ? part - 100 : part
    );
  const [own, other] = [partsOf(version), partsOf(since)];
  return (other.map((part, index) => (own[index] ?? 0) - part).find(Boolean) ?? 0) < 0;
}
