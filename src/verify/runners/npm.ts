import { parse as parseJsonc } from "jsonc-parser";
import { FIX, type Runner } from "./runner.ts";

/** What runs the scripts in package.json: npm, pnpm, Yarn, Bun and Turborepo. */
export const npm: Runner = {
  async script([program, ...words], read) {
    if (!/^(?:npm|pnpm|yarn|bun)$/.test(program)) return undefined;
    const [name = "", ...args] = words.filter((word) => !/^(?:run|run-script|task)$/.test(word));
    const line = parseJsonc(await read("package.json"))?.scripts?.[name];
    return typeof line === "string" ? [line, ...args].join(" ") : undefined;
  },
  beforeArguments: (command) =>
    /^npm [^-]*$/.test(command)
      ? " --"
      : /^(?:npm .* --|pnpm|yarn|bun run)(?: |$)/.test(command)
      ? ""
      : undefined,
  cannotStart: [{
    pattern:
      /^(?:npm (?:error|ERR!)| ?ERR_PNPM_NO_SCRIPT ) ?(?:Missing script|enoent Could not read package\.json)/,
    fix: FIX.script,
    curedBy: /^package\.json$/,
  }],
  downloading: /^npm (?:error|ERR!) .*(?:request to|network)|ERR_PNPM_\w*FETCH/m,
  programs: "node_modules/.bin",
  cwdFlag: /^(?:--prefix|--dir|--cwd)$/,
  configuration: /^package\.json$/,
  linePrefix: /^[\w@./-]+[ :]test(?::[\w-]+)?:(?: |$)/,
  noise: /^npm (?:error|ERR!) (?:A complete log|Log files)|^npm notice|^\s*Done in +\d/,
  savedTime: /cache hit, |\[local cache\]/,
};
