import { goRelease, npmRelease, pypiRelease, QS_PACKAGES, TAPE } from "./releases.ts";

/** A release with its own tests, in which bugs are planted. */
export interface Library {
  language: "Python" | "JavaScript" | "Go";
  /** The ranking is tuned on the libraries of `tuning` alone. */
  set: "scored" | "tuning";
  bugs: number;
  /** A folder that holds it as a repository would. */
  provide(): Promise<string>;
  sources: RegExp;
  test: string;
}

type Source = Pick<Library, "language" | "provide" | "test">;

const pypi = (name: string, version: string, tests: string): Source => ({
  language: "Python",
  test: `.venv/bin/python -m pytest -q ${tests}`,
  provide: () => pypiRelease(name, version),
});

const npm = (release: string, test: string, packages: string): Source => ({
  language: "JavaScript",
  test,
  provide: () => npmRelease(release, packages),
});

const go = (module: string): Source => ({
  language: "Go",
  test: "go test ./...",
  provide: () => goRelease(module),
});

const GO_SOURCE = /^\w+(?<!_test)\.go$/;
const REQUEST_PACKAGES =
  "cookie@1 process-warning@4 set-cookie-parser@2 @fastify/ajv-compiler@4 end-of-stream " +
  "express@4 form-auto-content@3 form-data@4 formdata-node@6 multer@1.4.5-lts.1 undici@7";

export const LIBRARIES: Record<string, Library> = {
  sqlparse: { set: "scored", bugs: 7, ...pypi("sqlparse", "0.5.3", "tests"), sources: /^sqlparse\/.*\.py$/ },
  schedule: {
    set: "scored",
    bugs: 7,
    ...pypi("schedule", "1.2.2", "test_schedule.py"),
    sources: /^schedule\/.*\.py$/,
  },
  qs: { set: "scored", bugs: 6, ...npm("qs@6.14.0", TAPE, QS_PACKAGES), sources: /^lib\/.*\.js$/ },
  "light-my-request": {
    set: "scored",
    bugs: 7,
    ...npm("light-my-request@6.6.0", "node --test test/*.test.js", REQUEST_PACKAGES),
    sources: /^(?:index|lib\/[\w-]+)\.js$/,
  },
  pflag: { set: "scored", bugs: 7, ...go("github.com/spf13/pflag@v1.0.6"), sources: GO_SOURCE },
  semver: { set: "scored", bugs: 6, ...go("github.com/Masterminds/semver/v3@v3.3.1"), sources: GO_SOURCE },
  toolz: { set: "tuning", bugs: 8, ...pypi("toolz", "1.0.0", "toolz"), sources: /^toolz\/\w+toolz\.py$/ },
  parse: { set: "tuning", bugs: 8, ...pypi("parse", "1.20.2", "-o addopts= tests"), sources: /^parse\.py$/ },
  "fast-uri": {
    set: "tuning",
    bugs: 8,
    ...npm("fast-uri@3.1.0", TAPE, "tape ajv"),
    sources: /^(?:index|lib\/\w+)\.js$/,
  },
  version: { set: "tuning", bugs: 8, ...go("github.com/hashicorp/go-version@v1.7.0"), sources: GO_SOURCE },
};
