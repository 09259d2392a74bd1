import { fenced } from "../../src/core/text.ts";
import { LEX_ARGV, Project } from "../../test/support/project.ts";
import { SCRIPTED_MODEL, ScriptedServer } from "../../test/support/scripted_server.ts";
import { timed } from "../parts/overhead.ts";
import type { Results } from "../results.ts";
import { say } from "../tools.ts";
import { commitAll } from "../workshop.ts";

const FINDINGS_IN_A_FILE = 10;
const RULES = 20;

/** An edit is replayed only where the message is the same, so a message of its own sends each finding to the model. */
const MESSAGES = { replayed: "old call", asked: "old call in step\\3" };

const linter = (message: string): string =>
  String.raw`! grep -rn 'lib.old' src | sed -E 's/(:[0-9]+:).*# (R[0-9]+) (\w+)/\1 \2 ${message}/' | grep .`;

/** Digits do not tell two messages apart, so the number is spelt in letters. */
const wordFor = (number: number): string => `${number}`.replace(/\d/g, (digit) => "abcdefghij"[+digit]!);

const moduleWith = (name: string, file: number): string =>
  "import lib\n" + Array.from({ length: FINDINGS_IN_A_FILE }, (_, site) => {
    const number = file * FINDINGS_IN_A_FILE + site;
    return `

def step_${site}(items, limit=${file}):
    total = lib.${name}(items[${site}], limit)  # R${10 + number % RULES} ${wordFor(number)}
    return total + len(items)
`;
  }).join("");

/** Takes the processor time of `lex fix` on more and more findings, with a model that answers at once, and checks each file afterwards. */
export async function measureGrowth(sizes: number[], results: Results, signal: AbortSignal): Promise<void> {
  for (const [way, message] of Object.entries(MESSAGES)) {
    for (const findings of sizes) {
      await using server = new ScriptedServer();
      server.otherwise = ({ messages }) =>
        fenced(messages.at(-1)!.content.match(/^total = lib\.old.*\)/gm)!.at(-1)!.replace("old", "new"));
      const paths = Array.from({ length: findings / FINDINGS_IN_A_FILE }, (_, file) => `src/m${file}.py`);
      await using project = await Project.create(
        Object.fromEntries(paths.map((path, file) => [path, moduleWith("old", file)])),
        server,
      );
      await commitAll(project);
      const argv = [...LEX_ARGV, "fix", "--apply", "--model", SCRIPTED_MODEL, "--", linter(message)];
      const [, megabytes, seconds] = await timed(project, argv, signal);
      for (const [file, path] of paths.entries()) {
        if (await project.read(path) !== moduleWith("new", file)) throw new Error(`${path} is wrong`);
      }
      if (way === "replayed" && server.chats.length > RULES) throw new Error("The edits were not replayed");
      const row = {
        calls: server.chats.length,
        seconds: +seconds.toFixed(1),
        megabytes: Math.round(megabytes),
      };
      await results.put("growth", { way, findings }, row);
      say(`${findings} findings, ${way}: ${row.calls} calls, ${row.seconds} s, ${row.megabytes} MB`);
    }
  }
}
