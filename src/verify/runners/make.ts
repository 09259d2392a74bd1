import { FIX, type Runner } from "./runner.ts";

export const make: Runner = {
  async script([program, name = ""], read) {
    if (program !== "make") return undefined;
    const rule = new RegExp(`^${RegExp.escape(name)}:.*\\n((?:\\t.*\\n?)+)`, "m");
    return rule.exec(await read("Makefile"))?.[1]?.replace(/^\t[@-]*/gm, "");
  },
  cannotStart: [{ pattern: /^make: (\S+): (?:command not found|No such file)/, fix: FIX.install }, {
    pattern: /^make: \*\*\* (?:No rule to make target [`'][^']+'\.|No targets specified)/,
    fix: "Name a rule that the Makefile has, or set `cwd`.",
    curedBy: /makefile$|\.mk$/i,
  }],
  cwdFlag: /^-C$/,
  configuration: /^(?:GNUm|[Mm])akefile$/,
};
