import { basename } from "node:path";
import type { Job } from "../core/job.ts";
import { isAllSecret, looksSecret } from "../workspace/secrets.ts";
import { grantsFor } from "./grants.ts";
import { readPlainText } from "./plain_files.ts";

/** Masking a shorter value would garble the output, and hide nothing worth hiding. */
const MIN_MASKED_CHARS = 4;

function grantedValues(job: Job): [name: string, value: string][] {
  const { env, read } = grantsFor(job);
  const assignments = read.flatMap((file) =>
    [...readPlainText(file).matchAll(/^(?:export )?\s*\S*?([\w.-]+)\s*=\s*["']?(.*?)["']?\s*$/gm)]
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
