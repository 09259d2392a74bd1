import { join } from "node:path";
import { projectEntries, sift } from "../workspace/entries.ts";
import { isCovered } from "./paths.ts";
import { entriesOf, inspect, readPlainText } from "./plain_files.ts";
import { mayHoldSecrets, redact, standIn } from "../workspace/secrets.ts";

/** What a candidate must treat specially in a repository. Paths start at the root. */
export interface Survey {
  root: string;
  /** Left out of the candidate. */
  absent: Set<string>;
  /** Files that hold secrets, each with the text shown in its place. */
  standIns: Map<string, string>;
  virtualenvs: string[];
  /** Cargo's `target` folders. A candidate has its own, and never sees the user's. */
  buildFolders: string[];
  /** Files that may name other folders as dependencies. */
  manifests: string[];
}

const LEFT_OUT = new Set([".lex", "__pycache__"]);
export const MANIFESTS = new Set([
  "go.mod",
  "go.work",
  "Cargo.toml",
  "package.json",
  "pyproject.toml",
  "setup.py",
]);

const isNotable = (name: string): boolean =>
  /^(\.|(target|pyvenv\.cfg|Cargo\.lock)$)/.test(name) || MANIFESTS.has(name) || mayHoldSecrets(name);

/**
 * Reads the names in the project's own folders, and none in those of its dependencies.
 * `hidden` paths are left out; secrets under `granted` ones are shown as they are.
 */
export function surveyRepository(root: string, hidden: Iterable<string>, granted: Set<string>): Survey {
  const survey: Survey = {
    root,
    absent: new Set(hidden),
    standIns: new Map(),
    virtualenvs: [],
    buildFolders: [],
    manifests: [],
  };

  function noteGitConfig(folder: string): void {
    const text = readPlainText(join(root, folder, "config"));
    if (redact(text) !== text) survey.standIns.set(`${folder}/config`, redact(text));
    for (const { name } of entriesOf(join(root, folder, "modules"))) {
      noteGitConfig(`${folder}/modules/${name}`);
    }
  }

  function visit(prefix: string, inCargoProject: boolean): void {
    const entries = sift(projectEntries(join(root, prefix)), "", isNotable);
    const has = (name: string): boolean => entries.some((entry) => entry.name === name);
    if (prefix && (has("pyvenv.cfg") || has("conda-meta"))) {
      return void survey.virtualenvs.push(prefix.slice(0, -1));
    }
    const builds = has("Cargo.toml") && (!inCargoProject || has("Cargo.lock"));
    if (builds) survey.buildFolders.push(`${prefix}target`);
    for (const { name, isDirectory, isSymlink } of entries) {
      const path = prefix + name;
      if (survey.absent.has(path) || name === "node_modules") continue;
      if (LEFT_OUT.has(name) || (builds && name === "target")) survey.absent.add(path);
      else if (name === ".git") noteGitConfig(path);
      else if (isDirectory) visit(`${path}/`, inCargoProject || builds);
      else if (MANIFESTS.has(name)) survey.manifests.push(path);
      else if (isSymlink && /venv/.test(name) && inspect(join(root, path, "pyvenv.cfg"))) {
        survey.virtualenvs.push(path);
      } else if (mayHoldSecrets(name) && !isCovered(granted, path)) {
        const text = standIn(name, readPlainText(join(root, path)));
        if (text !== undefined) survey.standIns.set(path, text);
      }
    }
  }

  visit("", false);
  return survey;
}
