import { type Runner, sections } from "./runner.ts";

export const tsc: Runner = {
  command: /\btsc\b/,
  failures: (lines) =>
    sections(lines, /^(?:\S.*?[:-] )?error TS\d+: /, /^Found \d+ errors?|^npm |^ ?ELIFECYCLE/),
  checker: /\btsc\b/,
  configuration: /^tsconfig.*\.json$/,
};
