import { FIX, type Runner } from "./runner.ts";

export const shell: Runner = {
  async script([program, name = ""], read) {
    const path = /^(?:ba)?sh$/.test(program) ? name : program;
    return path.endsWith(".sh") && await read(path) || undefined;
  },
  cannotStart: [
    {
      pattern:
        /^(?:\S*sh|env): (?:(?:line )?\d+: )?(?:exec: )?['‘]?([^:'’]+)['’]?: (?:(?:command )?not found|No such file)/,
      fix: FIX.install,
    },
    { pattern: /^'(.+)' is not recognized as an internal or external command/, fix: FIX.install },
    {
      pattern: /^\S*sh: (?:(?:line )?\d+: )?([^:]+): Permission denied/,
      fix: "Make it executable, or name its interpreter.",
    },
    {
      pattern: /^\/bin\/sh: (?:-c: )?(?:line )?\d+: (?:[sS]yntax error|unexpected EOF)/,
      fix: "Correct the command: it runs in `sh`.",
    },
    { pattern: /^\S*sh: .*(?:can't cd to|cannot open|Can't open|cd:) ([^\s:]+)/, fix: FIX.path },
  ],
  cwdFlag: /^cd$/,
};
