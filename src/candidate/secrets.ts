import { basename } from "node:path";
import type { Job } from "../core/job.ts";
import { grantsFor } from "./grants.ts";
import { textOf } from "./plain_files.ts";

const SECRET_NAME = /token|secret|passw|passphrase|credential|auth(?!or)|(^|api|access|private|_)key|cookie/i;
const URL_LOGIN = /(?<=:\/\/)[^\s/@"']+@/g;
const DOTENV = /^(\.env([._-].*)?|.+\.env|\.envrc|\.dev\.vars)$/i;
const NOT_DOTENV = /(^|[._-])(example|sample|template|dist|defaults|schema|[cm]?[jt]s|py|md)(\.env)?$/i;
const CREDENTIAL_FILE = /^([._]netrc|\.git-credentials|\.pgpass|\.vault-token|id_(rsa|dsa|ecdsa|ed25519))$/;
const SETTINGS_FILE = /^(\.npmrc|\.yarnrc(\.yml)?|\.pypirc|\.?bunfig\.toml|pip\.conf|gradle\.properties)$/;
/** Masking a shorter value would garble the output, and hide nothing worth hiding. */
const MIN_MASKED_CHARS = 4;

export const looksSecret = (name: string, value: string): boolean =>
  SECRET_NAME.test(name) || value.search(URL_LOGIN) >= 0;

/** A file of settings, without the lines and logins that hold credentials. */
export function redact(text: string): string {
  const holdsSecret = (line: string): boolean => {
    const key = /^\s*([^=\n]+?)\s*(=|:\s)/.exec(line)?.[1] ?? "";
    return SECRET_NAME.test(key) || /extraheader|(password|token)=/i.test(line);
  };
  return text.split(/(?<=\n)/).filter((line) => !holdsSecret(line)).join("").replace(URL_LOGIN, "");
}

const isAllSecret = (name: string): boolean =>
  (DOTENV.test(name) && !NOT_DOTENV.test(name)) || CREDENTIAL_FILE.test(name);

export const mayHoldSecrets = (name: string): boolean => isAllSecret(name) || SETTINGS_FILE.test(name);

/** The text that commands see in place of a file that may hold secrets; undefined when it holds none. */
export function standIn(file: string): string | undefined {
  const text = textOf(file);
  const shown = isAllSecret(basename(file)) ? "" : redact(text);
  return shown === text ? undefined : shown;
}

function grantedValues(job: Job): [name: string, value: string][] {
  const { env, read } = grantsFor(job);
  const assignments = read.flatMap((file) =>
    [...textOf(file).matchAll(/^(?:export )?\s*\S*?([\w.-]+)\s*=\s*["']?(.*?)["']?\s*$/gm)]
      .filter(([, name, value]) =>
        looksSecret(name!, value!) || (isAllSecret(basename(file)) && value!.length >= 12)
      )
      .map(([, name, value]): [string, string] => [name!, value!])
  );
  return [...env.map((name): [string, string] => [name, job.env[name] ?? ""]), ...assignments];
}

/** A function that puts `[NAME]` for each granted value, also as JSON or a URL would spell it, and for its parts. */
export function grantMasker(job: Job): (text: string) => string {
  const names = new Map<string, string>();
  for (const [name, value] of grantedValues(job)) {
    const password = /:\/\/[^\s/@:]*:([^\s/@]+)@/.exec(value)?.[1] ?? "";
    const spellings = [value, JSON.stringify(value).slice(1, -1), encodeURIComponent(value.toWellFormed())];
    for (const spelling of [...spellings, password, ...value.split(/\r?\n/)]) {
      if (spelling.trim().length >= MIN_MASKED_CHARS) names.set(spelling, name);
    }
  }
  if (names.size === 0) return (text) => text;
  const longestFirst = [...names.keys()].sort((a, b) => b.length - a.length);
  const pattern = new RegExp(longestFirst.map(RegExp.escape).join("|"), "g");
  return (text) => text.replace(pattern, (value) => `[${names.get(value)}]`);
}
