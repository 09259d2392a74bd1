import assert from "node:assert/strict";
import { completions } from "../../src/cli/complete.ts";
import { runProcess } from "../../src/core/process.ts";
import { needs } from "../support/needs.ts";
import { putOnPath } from "../support/on_path.ts";
import { Project } from "../support/project.ts";

const lines: [string, string[]][] = [
  ["ex", ["exec"]],
  ["help ex", ["exec"]],
  ["--v", ["--version"]],
  ["exec add.md --no-", ["--no-verify", "--no-sandbox"]],
  ["init --ye", ["--yes"]],
  ["packet ", ["new", "check"]],
  ["packet new --go", ["--goal"]],
  ["chat --mode p", ["plan"]],
  ["completions ", ["bash", "zsh", "fish", "powershell"]],
  ["undo ", ["last"]],
  ["undo --root ", []],
  ["exec ", []],
  ["nonsense -", []],
];
for (const [line, want] of lines) {
  Deno.test(`\`lex ${line}\` completes to ${want.join(", ") || "file names"}`, async () => {
    const words = line.split(" ");
    assert.deepEqual((await completions(words.slice(0, -1), words.at(-1)!)).map(([word]) => word), want);
  });
}

/** Each shell loads its script as the script says, and prints what it offers after `lex packet `. */
const SHELLS = {
  bash: [
    "-c",
    `eval "$(local-executor completions bash)"; COMP_WORDS=(lex packet ""); COMP_CWORD=2
     complete -p lex >/dev/null && _local_executor; printf '%s\\n' "\${COMPREPLY[@]}"`,
  ],
  zsh: [
    "-fc",
    `compdef() { handler=$1 }; _describe() { print -l \${\${(P)2}%%:*} }
     eval "$(local-executor completions zsh)"; words=(lex packet ""); CURRENT=3; $handler`,
  ],
  fish: [
    "--no-config",
    "-c",
    "local-executor completions fish | source; complete -C 'lex packet ' | string split -f1 \\t",
  ],
  pwsh: [
    "-NoProfile",
    "-Command",
    `local-executor completions powershell | Out-String | Invoke-Expression
     (TabExpansion2 'lex packet ' 11).CompletionMatches.CompletionText`,
  ],
};
for (const [shell, args] of Object.entries(SHELLS)) {
  const ignore = Deno.build.os === "windows" || (await needs(shell)).ignore;
  Deno.test(`${shell} completes with the script from \`lex completions\``, { ignore }, async () => {
    await using project = await Project.create();
    await putOnPath(project);
    const env = {
      ...project.env,
      POWERSHELL_TELEMETRY_OPTOUT: "1",
      DOTNET_SYSTEM_GLOBALIZATION_INVARIANT: "1",
    };
    const { stdout, output } = await runProcess([shell, ...args], { env, cwd: project.root });
    assert.deepEqual(stdout.trim().split("\n").sort(), ["check", "new"], output);
  });
}
