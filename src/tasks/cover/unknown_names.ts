import { mentions } from "../../verify/tests/test_paths.ts";
import type { Miss } from "./mend.ts";
import type { TestDraft } from "./test_file.ts";

// A test that uses a name which does not exist never reaches the code, and says nothing about it.

const UNKNOWN_NAME = /^\W*(?:error: )?(?:(?:Name|Reference)Error: )?(?:name ')?([\w$]+)'? is not defined/;

export const metUnknownName = ({ got }: Miss): boolean => /^raises (?:Name|Reference)Error$/.test(got);

/** An unknown name counts only if `error`, from running the draft as it is, shows the name to be the code's own. */
export function missesOfCode(misses: readonly Miss[], { code, helpers }: TestDraft, error = ""): Miss[] {
  const name = UNKNOWN_NAME.exec(error)?.[1];
  const isCodesName = name !== undefined && !mentions([code, ...helpers].join("\n"), name);
  return misses.filter((miss) => isCodesName || !metUnknownName(miss));
}

export const isFailedAssertion = (error: string): boolean =>
  /assert|expect|want/i.test(error) && !UNKNOWN_NAME.test(error);
