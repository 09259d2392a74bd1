import { basename, join } from "node:path";
import { grantsFor } from "../../candidate/grants.ts";
import { below } from "../../candidate/paths.ts";
import { readPlainText } from "../../candidate/plain_files.ts";
import { surveyRepository } from "../../candidate/survey.ts";
import type { Job } from "../../core/job.ts";
import { mentions } from "../tests/test_paths.ts";
import { allow, type Blame, type Evidence, readsVariable, UNSET } from "./blame.ts";

/** A file such as `.env.test`, which commands find empty, if the tests seem to need what it sets. */
export function maskedFile(job: Job, errors: string[], evidence: Evidence): Blame | undefined {
  const granted = new Set(grantsFor(job).read.flatMap((path) => below(job.root, path) ?? []));
  const emptied = [...surveyRepository(job.root, [], granted).standIns].filter(([, shown]) => shown === "");
  const code = `${evidence.tests}\n${evidence.targets}`;
  const isNamed = (path: string): boolean =>
    new RegExp(`(?<![\\w.)\\]])${RegExp.escape(basename(path))}(?![\\w.-])`).test(code);
  // `.env` and `.env.test` often set the same names, and only the one that is needed should be opened.
  const rank = (path: string): number => isNamed(path) ? 0 : /test/.test(basename(path)) ? 1 : 2;
  const blames = emptied.map(([path]) => path).sort((a, b) => rank(a) - rank(b)).flatMap((path): Blame[] => {
    const assignments = readPlainText(join(job.root, path)).matchAll(
      /^\s*(?:export\s+)?([A-Za-z_]\w+)\s*=/gm,
    );
    const names = [...assignments].map(([, name]) => name!);
    const isLoaded = isNamed(path);
    const missed = names.filter((name) =>
      errors.some((line) => UNSET.test(line) && mentions(line, name)) ||
      (isLoaded && mentions(evidence.failingCode, name))
    );
    if (missed.length === 0 && !isLoaded && !names.some((name) => readsVariable(evidence.tests, name))) {
      return [];
    }
    return [{
      plain: missed.length > 0,
      about: missed,
      cause: `The tests ${missed.length > 0 ? `need ${missed[0]} from` : "may need"} ${path}, ` +
        "which lex shows them empty, as it may hold secrets",
      fix: allow("read", [join(job.root, path)]),
    }];
  });
  return blames.find(({ plain }) => plain) ?? blames[0];
}
