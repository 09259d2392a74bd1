import type { Runner } from "./runner.ts";

/** Tools whose results lex does not read. One that it learns to read moves to a file of its own. */
export const others: Runner = {
  checker: /\b(?:black|prettier)\b/,
  filterFlag: / --grep$/,
  otherPathFlag: /^-I$/,
  configuration:
    /^(?:\.mocharc.*|[Jj]ustfile|Rakefile|\.rspec|phpunit\.xml.*|pom\.xml|build\.gradle.*|CMakeLists\.txt)$/,
  // Mocha, and anything that prints TAP.
  failedCheck: /^ {2}[1-9]\d* failing$|^not ok \d+\b(?!.*# (?:TODO|SKIP))/im,
  downloading: /Could not (?:resolve dependencies|transfer artifact)/,
  noise: /^\s*Finished in +\d|^Randomized with seed|^Run options: --seed/,
};
