import { Argument } from "@commander-js/extra-typings";
import { readAsset } from "../../core/runtime.ts";
import type { DefineCommand } from "../context.ts";

const SCRIPTS = { bash: "lex.bash", zsh: "lex.zsh", fish: "lex.fish", powershell: "lex.ps1" };
const SHELLS = Object.keys(SCRIPTS) as (keyof typeof SCRIPTS)[];

const define: DefineCommand = (command, context) =>
  command
    .addArgument(new Argument("<shell>", "a comment in the script says where it goes").choices(SHELLS))
    .action(async (shell) => {
      const script = await readAsset(`completions/${SCRIPTS[shell]}`);
      context.finish({ json: { script }, text: script });
    });

export default define;
