import { type Benched, benchModels } from "../../setup/bench/bench_models.ts";
import type { DefineCommand } from "../context.ts";
import { rootOption } from "../flags.ts";
import { table } from "../output.ts";

function benchText(models: readonly Benched[]): string {
  const rows = models.map(({ model, tokensPerSecond, readTokensPerSecond, passed, tasks, failed }) => [
    model,
    String(tokensPerSecond ?? "?"),
    String(readTokensPerSecond ?? "?"),
    `${passed} of ${tasks}`,
    failed.join(", "),
  ]);
  return [
    table([["MODEL", "WRITES/S", "READS/S", "PASSED", "FAILED"], ...rows]),
    "",
    "Speeds are in tokens. Each exercise had one attempt, with no tests shown.",
    "`lex models` and `lex exec --dry-run` now use these figures.",
  ].join("\n");
}

const define: DefineCommand = (command, context) =>
  command
    .argument("[models...]", "installed models (default: the one in use)")
    .option("--server <url>", "an Ollama or OpenAI-compatible server")
    .addOption(rootOption())
    .action(async (tags, { root, server }) => {
      const models = await benchModels(await context.job(root, { server }), tags);
      context.finish({ json: { models }, text: benchText(models) });
    });

export default define;
